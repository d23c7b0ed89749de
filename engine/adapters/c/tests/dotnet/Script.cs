// Plays the script that every adapter plays, which describes itself.

using Throng;

static class Script
{
    public static string Play(string path)
    {
        var lines = File.ReadLines(path).Where(line => !line.StartsWith('#')).Select(line => line.Split(' '))
            .Select(words => (Word: words[0], N: words[1..].Select(int.Parse).ToArray())).ToList();
        var world = lines[0].N;
        using var crowd = new Crowd((uint)world[0], (uint)world[1], new ThrongOptions { seed = (ulong)world[2] });
        var (arrivals, parkedFrom) = (0, new Dictionary<uint, ThrongTile>());
        foreach (var (word, n) in lines.Skip(1))
        {
            IEnumerable<ThrongTile> Tiles() =>
                from y in Enumerable.Range(n[1], n[3] - n[1] + 1) from x in Enumerable.Range(n[0], n[2] - n[0] + 1) select new ThrongTile(x, y);
            void ForUnits(Action<uint> act)
            {
                for (var unit = n[0]; unit < n[1]; unit += n[2]) act((uint)unit);
            }
            switch (word)
            {
                case "block": crowd.Edit(Tiles().Select(ThrongEdit.Block).ToArray()); break;
                case "open": crowd.Edit(Tiles().Select(ThrongEdit.Open).ToArray()); break;
                case "spawn": foreach (var tile in Tiles()) crowd.Spawn(ThrongAgent.Near(tile, (byte)n[4])); break;
                case "destroy": ForUnits(crowd.Despawn); break;
                case "park": ForUnits(unit => { parkedFrom[unit] = crowd.Agent(unit).tile; crowd.Park(unit); }); break;
                case "unpark": ForUnits(unit => crowd.Place(unit, parkedFrom[unit], ThrongPlacement.Nearest)); break;
                case "goal": ForUnits(unit => crowd.Send(unit, ThrongGoal.Tile((n[3], n[4])).Within((byte)n[5]))); break;
                case "stop": ForUnits(unit => crowd.Order(unit, ThrongOrderKind.Stop)); break;
                case "step":
                    for (var tick = 0; tick < n[0]; tick++)
                    {
                        crowd.Step();
                        arrivals += crowd.Events().ToArray().Count(it => it.kind == ThrongEventKind.Arrived);
                    }
                    break;
                default: throw new InvalidDataException(word);
            }
        }
        return $"{crowd.StateHash():x16} {arrivals}";
    }
}
