// Uses the packed layer as a game would, and prints how the shared script ends.

using System.Runtime.CompilerServices;
using Throng;

static class Tests
{
    static void Main(string[] arguments)
    {
        Action[] tests = [Walking, Errors, Fighting, Paths, Space, Colony, Saves, Lockstep, Ecs, Drawing];
        foreach (var test in tests) test();
        Console.WriteLine(Script.Play(arguments[0]));
    }

    static void Expect(bool holds, [CallerArgumentExpression(nameof(holds))] string claim = "")
    {
        if (!holds) throw new Exception($"not so: {claim}");
    }

    static T Thrown<T>(Action call) where T : Exception
    {
        try { call(); }
        catch (T error) { return error; }
        throw new Exception($"no {typeof(T).Name} was thrown");
    }

    static void Run(Crowd crowd, int ticks)
    {
        while (ticks-- > 0) crowd.Step();
    }

    static void Walking()
    {
        using var crowd = new Crowd(16, 16);
        crowd.SetDeltas(true);
        var scout = crowd.Spawn(1, 2);
        crowd.Block((5, 2));
        crowd.SetSpeed(scout, new ThrongSpeed(1, 2));
        crowd.Send(scout, 9, 2);
        Run(crowd, 3);
        Expect(crowd.Agent(scout).tile == (3, 2) && crowd.Delta()[0].kind == ThrongChangeKind.Moved);
        Run(crowd, 30);
        foreach (var sprite in crowd.Sprites(0.5f)) Expect((sprite.agent, sprite.pose.x, sprite.pose.y) == (scout, 9, 2));
        Expect(crowd.Positions()[0].status == ThrongStatus.Arrived && crowd.Occupant((9, 2)) == scout && crowd.Occupant((0, 0)) == null);
        Expect(crowd.Ground((5, 2)).terrain == 128 && crowd.Ground((5, 2)).Prices.East == 0 && crowd.Info.tick == 33);
        Expect(crowd.Machine.Adapter == "" && crowd.TakeGpuFault() == null && Crowd.Version.Contains('.'));
    }

    static void Errors()
    {
        var crowd = Crowd.FromTiles(2, 1, [0, 128]);
        var error = Thrown<ThrongException>(() => crowd.Send(7, 0, 0));
        Expect((error.Code, error.Message) == (ThrongResult.UnknownId, "agent 7 does not exist"));
        Expect(Thrown<ThrongException>(() => crowd.Spawn(ThrongAgent.At((1, 0)))).Code == ThrongResult.Impassable);
        Expect(Thrown<ThrongException>(() => Crowd.FromAscii("..\n.")).Code == ThrongResult.Map);
        Thrown<ArgumentException>(() => crowd.ReadAgents([0, 1], new ThrongAgentState[1]));
        Thrown<ArgumentException>(() => crowd.FindInView(new double[3]));
        Thrown<ArgumentException>(() => new ThrongAgent().SetKeys(new uint[5]));
        crowd.Dispose();
        crowd.Dispose();
        Thrown<ObjectDisposedException>(crowd.Step);
    }

    static void Fighting()
    {
        using var crowd = new Crowd(32, 32);
        var squad = crowd.Spawn([ThrongAgent.At((1, 1)), ThrongAgent.At((1, 3))]);
        var orc = crowd.Spawn(ThrongAgent.At((12, 12), team: 1));
        Expect(crowd.SendGroup([.. squad, 0], (25, 25), ThrongFormation.Line, new ThrongAttack(8)).Length == 2);
        Run(crowd, 30);
        Expect(crowd.Opponent(squad[0]) == orc && crowd.Opponent(orc) == null && crowd.Engagements().Length == 2);
        crowd.SetHostility(0, 1, false);
        Run(crowd, 40);
        Expect(!crowd.IsHostile(0, 1) && crowd.Agent(squad[0]).status == ThrongStatus.Arrived);
    }

    static void Paths()
    {
        using var crowd = Crowd.FromAscii(".....");
        crowd.Edit(ThrongEdit.Door((2, 0), 7));
        var keeper = new Walker { Keys = [7] };
        Expect(!crowd.IsReachable((0, 0), (4, 0)) && crowd.FindPath((0, 0), (4, 0)).Length == 0);
        Expect(crowd.FindPath((0, 0), (4, 0), keeper).Length == 5 && crowd.FindWaypoints((0, 0), (4, 0), keeper).Length == 2);
        Expect(crowd.Distances((0, 0), [(1, 0), (4, 0)]).SequenceEqual([1, double.PositiveInfinity]));
        Expect(crowd.NearestGoal((0, 0), [(4, 0), (1, 0)]) == 1 && crowd.TilesWithin((0, 0), 3, keeper).Length == 4);
        Expect(crowd.DistanceMap([(0, 0)], 9, (3, 0), (4, 0), keeper).SequenceEqual([3, 4]) && crowd.Sees((0, 0), (1, 0)));
        crowd.Edit(new ThrongEdit(ThrongEditKind.ThinWall, (0, 0), (1, 0)));
        Expect(crowd.Fences((0, 0), (4, 0)).Length == 2 && !crowd.Sees((0, 0), (1, 0)));
    }

    static void Space()
    {
        using var crowd = new Crowd(32, 32);
        crowd.Spawn([ThrongAgent.At((1, 1)), ThrongAgent.At((3, 1), team: 200), ThrongAgent.At((20, 20))]);
        Expect(crowd.Find(ThrongQuery.Within(new(1, 1), 2.5)).SequenceEqual([0u, 1u]));
        Expect(crowd.Find(ThrongQuery.Nearest(new(0, 0), 5), ThrongFilter.Team(200)).SequenceEqual([1u]));
        Expect(crowd.FindNeighbours(3, areEnemies: true).Length == 2 && crowd.Cast(new(9, 1), new(0, 1)).Id == 1);
        var arrows = crowd.SpawnEntities([new ThrongEntity()]);
        crowd.MoveEntities(arrows, [new ThrongPoint(4.5, 4)]);
        Expect(crowd.Find(ThrongQuery.Inside(new(4, 3), new(5, 5)), new ThrongFilter { among = ThrongAmong.Entities }).Length == 1);

        var (health, values) = (crowd.AddColumn("health", 100), new int[2]);
        crowd.Write(health, [1], [40]);
        crowd.Read(new Column<int>("health"), [0, 1], values);
        Expect(values.SequenceEqual([100, 40]));
    }

    static void Colony()
    {
        using var crowd = Crowd.FromAscii("########\n#..#...#\n########");
        using var rooms = new Areas();
        rooms.Rebuild(crowd);
        Expect(rooms.All(crowd).Select(room => room.extent.tile_count).SequenceEqual([2ul, 3ul]) && rooms.At(crowd, (3, 1)) == null);
        Expect(crowd.WouldCutOff([ThrongEdit.Block((5, 1))]).Length == 1);
        crowd.Edit([ThrongEdit.Open((3, 1)), ThrongEdit.Door((3, 1), 1)]);
        Expect(Thrown<ThrongException>(() => rooms.All(crowd)).Code == ThrongResult.Stale);
        rooms.Rebuild(crowd, region => region.is_door != 0 ? 2ul : 1ul);
        Expect(rooms.At(crowd, (6, 1)) == 1 && rooms.Borders(crowd).Single().portal_count == 2);
        long?[,] scores = { { 1, 2 }, { 5, null }, { null, null } };
        Expect(Assignment.Solve([0, 0, 0], [1, 1], (worker, job) => scores[worker, job]).SequenceEqual([1, 0, null]));
    }

    static void Saves()
    {
        using var crowd = new Crowd(16, 16);
        crowd.Record("spiel-ü.replay", payload: [7]);
        crowd.Send(crowd.Spawn(0, 0), 15, 15);
        Run(crowd, 3);
        using var snapshot = crowd.Snapshot();
        snapshot.SetPayload([1, 2]);
        snapshot.Save("game.save");
        Run(crowd, 5);
        crowd.StopRecording();

        using var loaded = Snapshot.FromBytes(File.ReadAllBytes("game.save"));
        using var twin = Crowd.FromSnapshot(loaded);
        Run(twin, 5);
        Expect(twin.StateHash() == crowd.StateHash() && loaded.Payload().Length == 2 && loaded.ToBytes().SequenceEqual(snapshot.ToBytes()));
        using var replay = Replay.Open("spiel-ü.replay");
        replay.Verify();
        Expect(replay.Crowd.StateHash() == crowd.StateHash() && !replay.Step() && replay.Payload().Single() == 7);
        replay.Seek(3);
        crowd.Restore(snapshot);
        Expect(replay.Crowd.StateHash() == crowd.StateHash() && replay.Info.last_tick == 8);
        Expect(Thrown<ThrongException>(() => replay.Crowd.Park(0)).Code == ThrongResult.Handle);
    }

    static void Lockstep()
    {
        using var packet = new Packet();
        using var crowd = new Crowd(8, 8);
        packet.Send(5, 1, 1);
        packet.Spawn(2, 2);
        var sent = packet.Take();
        ReadOnlySpan<byte> bytes = sent;
        Expect(Packet.Inspect(ref bytes) is (ThrongCommandKind.Orders, [5]) && packet.Take().Length == 0);
        bytes = sent;
        var refusals = 0;
        while (!bytes.IsEmpty)
        {
            try { crowd.Apply(ref bytes); }
            catch (ThrongException) { refusals++; }
        }
        Expect(refusals == 1 && crowd.Agents().Length == 1);
    }

    static void Ecs()
    {
        using var crowd = new Crowd(8, 8);
        using var seam = new Seam();
        seam.Submit(crowd, [new ThrongComponents { entity = 42, has_new_agent = 1, new_agent = ThrongAgent.At((2, 3)) }]);
        Expect(seam.TakeWrites([]).ToArray().Any(write => write.kind == ThrongWriteKind.Position && write.tile == (2, 3)));
        crowd.Step();
        seam.WriteBack(crowd, []);
        seam.TakeWrites([]);
        Expect(seam.Entity(0) == 42 && seam.SmoothPoses(crowd, 1)[0].pose.y == 3 && seam.Refusals().IsEmpty);
    }

    static void Drawing()
    {
        using var crowd = new Crowd(512, 512);
        using var smoother = new Smoother();
        var goal = ThrongGoal.Shared(crowd.AddGoal(ThrongGoal.Rect((0, 500), (511, 511))));
        crowd.Spawn(Enumerable.Range(0, 100_000).Select(it => ThrongAgent.At((it % 500, it / 500 * 2)) with { goal = goal }).ToArray());
        for (var frame = 0; frame < 4; frame++)
        {
            crowd.Step();
            var (before, moving) = (GC.GetAllocatedBytesForCurrentThread(), 0);
            foreach (ref readonly var sprite in smoother.Sprites(crowd, 0.5f)) moving += sprite.pose.velocity_y > 0 ? 1 : 0;
            Expect(frame == 0 || (GC.GetAllocatedBytesForCurrentThread() == before && moving > 90_000));
        }
    }
}
