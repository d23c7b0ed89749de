// Walks an agent through the C# bindings, and prints what the test compares.

using System;
using System.Linq;
using Throng;

static class Walk
{
    static void Main()
    {
        using (var crowd = new Crowd(16, 16))
        {
            var scout = crowd.Spawn(1, 2);
            crowd.Send(scout, 9, 2);
            for (var tick = 0; tick < 12; tick++) crowd.Step();
            var sprite = crowd.Sprites(0.5f).Single();
            Console.WriteLine($"{sprite.status} at {sprite.pose.x} {sprite.pose.y}");
            crowd.SetTurnRate(0, 0.5f);
            var smooth = crowd.SmoothSprites(0.5f).Single().pose;
            Console.WriteLine($"facing {smooth.facing} at {smooth.x} {smooth.y}, at rest {smooth.is_at_rest}");
            try { crowd.Send(7, 0, 0); }
            catch (InvalidOperationException error) { Console.WriteLine(error.Message); }

            var orc = crowd.Spawn(9, 9);
            crowd.SetTeam(orc, 1);
            crowd.SendGroup(new[] { scout }, 12, 14, ThrongFormation.Line, new ThrongAttack { radius = 8 });
            for (var tick = 0; tick < 12; tick++) crowd.Step();
            if (crowd.Opponent(scout) != orc || crowd.Opponent(orc) != null) throw new Exception("the wrong fight");
        }
    }
}
