// Safe constructors and accessors for the library's structs. The layer passes them to the library as they are.

using System;
using static Throng.Native;

namespace Throng
{
    public partial struct ThrongTile : IEquatable<ThrongTile>
    {
        /// <summary>A column, a row and a layer.</summary>
        public ThrongTile(int x, int y, int z = 0) => (this.x, this.y, this.z) = (x, y, z);

        /// <summary>A tile of layer 0.</summary>
        public static implicit operator ThrongTile((int x, int y) tile) => new(tile.x, tile.y);

        /// <summary>A tile of any layer.</summary>
        public static implicit operator ThrongTile((int x, int y, int z) tile) => new(tile.x, tile.y, tile.z);

        public static bool operator ==(ThrongTile a, ThrongTile b) => a.Equals(b);
        public static bool operator !=(ThrongTile a, ThrongTile b) => !a.Equals(b);
        public readonly bool Equals(ThrongTile other) => (x, y, z) == (other.x, other.y, other.z);
        public override readonly bool Equals(object? other) => other is ThrongTile tile && Equals(tile);
        public override readonly int GetHashCode() => HashCode.Combine(x, y, z);
        public override readonly string ToString() => $"({x}, {y}, {z})";
    }

    public partial struct ThrongPoint
    {
        /// <summary>A place in tiles, whose middles are at whole numbers.</summary>
        public ThrongPoint(double x, double y, double z = 0) => (this.x, this.y, this.z) = (Fixed(x), Fixed(y), Fixed(z));

        /// <summary>The middle of a tile.</summary>
        public static implicit operator ThrongPoint(ThrongTile tile) => new(tile.x, tile.y, tile.z);

        /// <summary>A length in tiles, in fixed point.</summary>
        public static long Fixed(double tiles) => checked((long)Math.Round(tiles * THRONG_ONE));
    }

    public partial struct ThrongSpeed
    {
        /// <summary>So many tiles in so many ticks.</summary>
        public ThrongSpeed(uint tiles, uint ticks) => (this.tiles, this.ticks) = (tiles, ticks);
    }

    public partial struct ThrongGoal
    {
        /// <summary>One tile.</summary>
        public static ThrongGoal Tile(ThrongTile tile) => new() { kind = ThrongGoalKind.Tile, tile = tile };

        /// <summary>The box with these corners, both included.</summary>
        public static ThrongGoal Rect(ThrongTile a, ThrongTile b) => new() { kind = ThrongGoalKind.Rect, tile = a, corner = b };

        /// <summary>The tiles that are given to <see cref="CommandTarget.AddGoal"/> or <see cref="CommandTarget.SetGoal"/>.</summary>
        public static ThrongGoal Set => new() { kind = ThrongGoalKind.Set };

        /// <summary>Within a range of an agent, wherever it goes.</summary>
        public static ThrongGoal Agent(uint agent, byte range = 1) => new() { kind = ThrongGoalKind.Agent, id = agent, range = range };

        /// <summary>Within a range of whichever enemy of a team is nearest.</summary>
        public static ThrongGoal NearestEnemy(byte team, byte range = 1) =>
            new() { kind = ThrongGoalKind.NearestEnemy, id = team, range = range };

        /// <summary>A goal from <see cref="CommandTarget.AddGoal"/>.</summary>
        public static ThrongGoal Shared(uint id) => new() { kind = ThrongGoalKind.Shared, id = id };

        /// <summary>The same, reached at so many tiles or less.</summary>
        public readonly ThrongGoal Within(byte tiles) => With(tiles, 0, approaches);

        /// <summary>The same, reached anywhere beyond so many tiles.</summary>
        public readonly ThrongGoal Flee(byte tiles) => With(tiles, 1, approaches);

        /// <summary>The same, but while it is unreachable the agent walks as near as it can.</summary>
        public readonly ThrongGoal Approach() => With(range, flees, 1);

        readonly ThrongGoal With(byte range, byte flees, byte approaches)
        {
            var goal = this;
            (goal.range, goal.flees, goal.approaches) = (range, flees, approaches);
            return goal;
        }
    }

    public unsafe partial struct ThrongAgent
    {
        /// <summary>An agent for exactly this tile.</summary>
        public static ThrongAgent At(ThrongTile tile, byte team = 0) => new() { tile = tile, team = team };

        /// <summary>An agent for the free tile nearest to this one.</summary>
        public static ThrongAgent Near(ThrongTile tile, byte team = 0) =>
            new() { tile = tile, team = team, placement = ThrongPlacement.Nearest };

        /// <summary>Gives it up to four keys.</summary>
        public void SetKeys(ReadOnlySpan<uint> given)
        {
            fixed (uint* own = keys) given.CopyTo(new Span<uint>(own, 4));
            key_count = (uint)given.Length;
        }
    }

    public partial struct ThrongAttack
    {
        /// <summary>It turns aside for enemies within the radius, and stops at the range.</summary>
        public ThrongAttack(byte radius, byte range = 1, bool needsSight = false) : this() =>
            (this.radius, this.range, needs_sight) = (radius, range, (byte)(needsSight ? 1 : 0));
    }

    public partial struct ThrongEdit
    {
        /// <summary>An edit of one tile. Its kind says what the value is.</summary>
        public ThrongEdit(ThrongEditKind kind, ThrongTile tile, short value = 0) : this() =>
            (this.kind, this.tile, this.value) = (kind, tile, value);

        /// <summary>An edit between two tiles: a link, stairs or a fence.</summary>
        public ThrongEdit(ThrongEditKind kind, ThrongTile tile, ThrongTile to, short value = 1) : this(kind, tile, value) =>
            this.to = to;

        /// <summary>Makes a plain wall.</summary>
        public static ThrongEdit Block(ThrongTile tile) => new(ThrongEditKind.Block, tile);

        /// <summary>Makes plain floor.</summary>
        public static ThrongEdit Open(ThrongTile tile) => new(ThrongEditKind.Open, tile);

        /// <summary>Lets only agents with the key in.</summary>
        public static ThrongEdit Door(ThrongTile tile, uint key) => new(ThrongEditKind.Door, tile) { key = key };
    }

    public unsafe partial struct ThrongGround
    {
        /// <summary>The published congestion prices, by heading.</summary>
        public (byte East, byte South, byte West, byte North) Prices => (prices[0], prices[1], prices[2], prices[3]);
    }

    public unsafe partial struct ThrongFilter
    {
        /// <summary>The agents of one team.</summary>
        public static ThrongFilter Team(byte team)
        {
            var filter = ExceptTeam(team);
            for (var word = 0; word < 8; word++) filter.excluded_teams[word] ^= uint.MaxValue;
            return filter;
        }

        /// <summary>The agents of all other teams.</summary>
        public static ThrongFilter ExceptTeam(byte team)
        {
            var filter = new ThrongFilter();
            filter.Exclude(team);
            return filter;
        }

        /// <summary>Leaves a team out.</summary>
        public void Exclude(byte team) => excluded_teams[team / 32] |= 1u << (team % 32);
    }

    public partial struct ThrongQuery
    {
        /// <summary>Those within so many tiles, by id.</summary>
        public static ThrongQuery Within(ThrongPoint centre, double radius) =>
            new() { kind = ThrongQueryKind.Within, from = centre, radius = ThrongPoint.Fixed(radius) };

        /// <summary>Those who touch a box, by id.</summary>
        public static ThrongQuery Inside(ThrongPoint a, ThrongPoint b) => new() { kind = ThrongQueryKind.Inside, from = a, to = b };

        /// <summary>So many, nearest first.</summary>
        public static ThrongQuery Nearest(ThrongPoint to, uint count) => new() { kind = ThrongQueryKind.Nearest, from = to, limit = count };
    }

    public unsafe partial struct ThrongMachine
    {
        /// <summary>The name of the GPU in use, or nothing.</summary>
        public string Adapter { get { fixed (byte* text = adapter) return Text.Read(text, 256); } }
    }

    public unsafe partial struct ThrongFault
    {
        /// <summary>What went wrong.</summary>
        public string Message { get { fixed (byte* text = message) return Text.Read(text, 252); } }
    }

    public unsafe partial struct ThrongRefusal
    {
        /// <summary>Why it was refused.</summary>
        public string Message { get { fixed (byte* text = message) return Text.Read(text, 244); } }
    }

    /// <summary>For whom a way is sought, and how. The default is class 0 without keys.</summary>
    public struct Walker
    {
        /// <summary>Its movement class.</summary>
        public ushort ClassId { get; set; }

        /// <summary>The keys that it holds.</summary>
        public uint[]? Keys { get; set; }

        /// <summary>The congestion prices count too.</summary>
        public bool IsPriced { get; set; }

        /// <summary>A path may be a few percent longer, and is quicker to find.</summary>
        public bool IsFast { get; set; }

        internal readonly unsafe ThrongWalker With(uint* pinnedKeys) => new()
        {
            struct_size = (uint)sizeof(ThrongWalker),
            class_id = ClassId,
            is_priced = (byte)(IsPriced ? 1 : 0),
            is_fast = (byte)(IsFast ? 1 : 0),
            keys = pinnedKeys,
            key_count = (uint)(Keys?.Length ?? 0),
        };
    }

    /// <summary>A value of type T for each agent or entity, which is hashed, saved and rolled back. T must have no padding.</summary>
    public readonly struct Column<T> where T : unmanaged
    {
        /// <summary>The column of this name in any simulation that has it, such as one that was loaded.</summary>
        public unsafe Column(string name, ThrongAmong among = ThrongAmong.Agents)
        {
            ulong id;
            fixed (byte* text = Text.Terminated(name)) ThrongException.ThrowIfFailed(throng_column_id(among, text, (uint)sizeof(T), &id));
            Id = id;
        }

        /// <summary>Its number in the library.</summary>
        public ulong Id { get; }
    }
}
