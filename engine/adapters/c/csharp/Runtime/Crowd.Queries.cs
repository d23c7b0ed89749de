// Questions about agents, tiles, ways and space. None affects the simulation, and any threads may ask at once.

using System;
using static Throng.Native;

namespace Throng
{
    public sealed unsafe partial class Crowd
    {
        /// <summary>The ids of all agents, parked ones included, in order.</summary>
        public uint[] Agents()
        {
            var list = ListBuffer<uint>.Scratch;
            while (list.HasGrown(throng_list_agents(Handle, list.Start, list.Capacity, list.Count), this)) { }
            return list.Items.ToArray();
        }

        /// <summary>Reads an agent.</summary>
        public ThrongAgentState Agent(uint agent)
        {
            ThrongAgentState state;
            Check(throng_get_agents(Handle, &agent, 1, &state));
            return state;
        }

        /// <summary>Reads each of these agents.</summary>
        public void ReadAgents(ReadOnlySpan<uint> agents, Span<ThrongAgentState> answers)
        {
            var count = Count(agents.Length, answers.Length);
            fixed (uint* asked = agents)
            fixed (ThrongAgentState* found = answers) Check(throng_get_agents(Handle, asked, count, found));
        }

        /// <summary>An agent's keys, in order.</summary>
        public uint[] Keys(uint agent)
        {
            var list = ListBuffer<uint>.Scratch;
            while (list.HasGrown(throng_list_keys(Handle, agent, list.Start, list.Capacity, list.Count), this)) { }
            return list.Items.ToArray();
        }

        /// <summary>The enemy that an agent fights, if any.</summary>
        public uint? Opponent(uint agent)
        {
            uint opponent;
            Check(throng_get_opponents(Handle, &agent, 1, &opponent));
            return Id(opponent);
        }

        /// <summary>Whether one team attacks another.</summary>
        public bool IsHostile(byte team, byte other)
        {
            byte isHostile;
            Check(throng_get_hostility(Handle, team, other, &isHostile));
            return isHostile != 0;
        }

        /// <summary>Whose body covers a tile, if anybody's.</summary>
        public uint? Occupant(ThrongTile tile)
        {
            uint agent;
            Check(throng_get_occupants(Handle, &tile, 1, &agent));
            return Id(agent);
        }

        /// <summary>Reads a tile.</summary>
        public ThrongGround Ground(ThrongTile tile)
        {
            ThrongGround ground;
            Check(throng_get_ground(Handle, &tile, 1, &ground));
            return ground;
        }

        /// <summary>Reads each of these tiles.</summary>
        public void ReadGround(ReadOnlySpan<ThrongTile> tiles, Span<ThrongGround> answers)
        {
            var count = Count(tiles.Length, answers.Length);
            fixed (ThrongTile* asked = tiles)
            fixed (ThrongGround* found = answers) Check(throng_get_ground(Handle, asked, count, found));
        }

        /// <summary>The steps that fences bar from the tiles of a box.</summary>
        public ThrongFence[] Fences(ThrongTile corner, ThrongTile opposite)
        {
            var list = ListBuffer<ThrongFence>.Scratch;
            while (list.HasGrown(throng_list_fences(Handle, corner, opposite, list.Start, list.Capacity, list.Count), this)) { }
            return list.Items.ToArray();
        }

        /// <summary>Reads each of these entities.</summary>
        public void ReadEntities(ReadOnlySpan<uint> entities, Span<ThrongEntity> answers)
        {
            var count = Count(entities.Length, answers.Length);
            fixed (uint* asked = entities)
            fixed (ThrongEntity* found = answers) Check(throng_get_entities(Handle, asked, count, found));
        }

        /// <summary>Reads the values of these ids.</summary>
        public void Read<T>(Column<T> column, ReadOnlySpan<uint> owners, Span<T> values) where T : unmanaged
        {
            var count = Count(owners.Length, values.Length);
            uint size;
            fixed (uint* ids = owners)
            fixed (T* items = values) Check(throng_read_column(Handle, column.Id, ids, count, items, checked(count * (uint)sizeof(T)), &size));
        }

        /// <summary>Whether no opaque tile and no thin wall lies between two tiles.</summary>
        public bool Sees(ThrongTile from, ThrongTile to)
        {
            byte sees;
            Check(throng_get_sight(Handle, from, &to, 1, &sees));
            return sees != 0;
        }

        /// <summary>Whether any way leads from one tile to the other. It makes no search.</summary>
        public bool IsReachable(ThrongTile from, ThrongTile to, Walker walker = default)
        {
            byte isReachable;
            fixed (uint* keys = walker.Keys)
            {
                var who = walker.With(keys);
                Check(throng_get_reachable(Handle, &who, from, &to, 1, &isReachable));
            }
            return isReachable != 0;
        }

        /// <summary>A cheapest way with both its ends, or no tiles if there is none.</summary>
        public ThrongTile[] FindPath(ThrongTile from, ThrongTile to, Walker walker = default)
        {
            var list = ListBuffer<ThrongTile>.Scratch;
            fixed (uint* keys = walker.Keys)
            {
                var who = walker.With(keys);
                while (list.HasGrown(throng_find_path(Handle, &who, from, to, list.Start, list.Capacity, list.Count), this)) { }
            }
            return list.Items.ToArray();
        }

        /// <summary>That way as straight legs at any angle.</summary>
        public ThrongWaypoint[] FindWaypoints(ThrongTile from, ThrongTile to, Walker walker = default)
        {
            var list = ListBuffer<ThrongWaypoint>.Scratch;
            fixed (uint* keys = walker.Keys)
            {
                var who = walker.With(keys);
                while (list.HasGrown(throng_find_waypoints(Handle, &who, from, to, list.Start, list.Capacity, list.Count), this)) { }
            }
            return list.Items.ToArray();
        }

        /// <summary>Every tile to which a way costs at most so many steps, nearest first.</summary>
        public ThrongReachedTile[] TilesWithin(ThrongTile from, double steps, Walker walker = default)
        {
            var list = ListBuffer<ThrongReachedTile>.Scratch;
            fixed (uint* keys = walker.Keys)
            {
                var who = walker.With(keys);
                while (list.HasGrown(throng_find_tiles_within(Handle, &who, from, steps, list.Start, list.Capacity, list.Count), this)) { }
            }
            return list.Items.ToArray();
        }

        /// <summary>The cost of a cheapest way to each goal, or infinity, from one search.</summary>
        public double[] Distances(ThrongTile from, ReadOnlySpan<ThrongTile> goals, Walker walker = default)
        {
            var distances = new double[goals.Length];
            fixed (uint* keys = walker.Keys)
            fixed (ThrongTile* tiles = goals)
            fixed (double* found = distances)
            {
                var who = walker.With(keys);
                Check(throng_get_distances(Handle, &who, from, tiles, (uint)goals.Length, found));
            }
            return distances;
        }

        /// <summary>The index of the goal that is cheapest to reach, if any can be.</summary>
        public int? NearestGoal(ThrongTile from, ReadOnlySpan<ThrongTile> goals, Walker walker = default)
        {
            uint index;
            fixed (uint* keys = walker.Keys)
            fixed (ThrongTile* tiles = goals)
            {
                var who = walker.With(keys);
                Check(throng_find_nearest_goal(Handle, &who, from, tiles, (uint)goals.Length, &index));
            }
            return (int?)Id(index);
        }

        /// <summary>For each tile of a box, by layer, row and column, the cost to the nearest goal. Beyond the steps it is infinity.</summary>
        public double[] DistanceMap(ReadOnlySpan<ThrongTile> goals, double steps, ThrongTile corner, ThrongTile opposite, Walker walker = default)
        {
            var list = ListBuffer<double>.Scratch;
            fixed (uint* keys = walker.Keys)
            fixed (ThrongTile* tiles = goals)
            {
                var who = walker.With(keys);
                while (list.HasGrown(throng_get_distance_map(Handle, &who, tiles, (uint)goals.Length, steps, corner, opposite, list.Start, list.Capacity, list.Count), this)) { }
            }
            return list.Items.ToArray();
        }

        /// <summary>Tries edits on a copy, and lists the parts of the world that they would cut off, largest first.</summary>
        public ThrongCutOff[] WouldCutOff(ReadOnlySpan<ThrongEdit> edits, Walker walker = default)
        {
            var list = ListBuffer<ThrongCutOff>.Scratch;
            fixed (uint* keys = walker.Keys)
            fixed (ThrongEdit* items = edits)
            {
                var who = walker.With(keys);
                while (list.HasGrown(throng_find_cut_offs(Handle, &who, items, (uint)edits.Length, list.Start, list.Capacity, list.Count), this)) { }
            }
            return list.Items.ToArray();
        }

        /// <summary>The regions of the floor plan, from which <see cref="Areas"/> are made.</summary>
        public ThrongRegion[] Regions()
        {
            var list = ListBuffer<ThrongRegion>.Scratch;
            while (list.HasGrown(throng_list_regions(Handle, list.Start, list.Capacity, list.Count), this)) { }
            return list.Items.ToArray();
        }

        /// <summary>Answers queries in parallel. The key of a hit is the index of its query.</summary>
        public ThrongHit[] Find(ReadOnlySpan<ThrongQuery> queries, ThrongFilter filter = default)
        {
            var list = ListBuffer<ThrongHit>.Scratch;
            fixed (ThrongQuery* items = queries)
            {
                while (list.HasGrown(throng_find(Handle, &filter, items, (uint)queries.Length, list.Start, list.Capacity, list.Count), this)) { }
            }
            return list.Items.ToArray();
        }

        /// <summary>The ids that one query finds.</summary>
        public uint[] Find(ThrongQuery query, ThrongFilter filter = default) =>
            Array.ConvertAll(Find(new ReadOnlySpan<ThrongQuery>(&query, 1), filter), hit => hit.id);

        /// <summary>Those in a camera's view. The matrix is its projection times its view, in tiles and column by column.</summary>
        public uint[] FindInView(ReadOnlySpan<double> matrix, ThrongFilter filter = default)
        {
            Count(matrix.Length, 16);
            var list = ListBuffer<uint>.Scratch;
            fixed (double* numbers = matrix)
            {
                while (list.HasGrown(throng_find_in_view(Handle, &filter, numbers, list.Start, list.Capacity, list.Count), this)) { }
            }
            return list.Items.ToArray();
        }

        /// <summary>The targets within so many tiles of each centre, or else the enemies. The key of a hit is its centre.</summary>
        public ThrongHit[] FindNeighbours(double radius, ThrongFilter centres = default, ThrongFilter targets = default, bool areEnemies = false)
        {
            var list = ListBuffer<ThrongHit>.Scratch;
            while (list.HasGrown(throng_find_neighbours(Handle, &centres, &targets, ThrongPoint.Fixed(radius), Flag(areEnemies), list.Start, list.Capacity, list.Count), this)) { }
            return list.Items.ToArray();
        }

        /// <summary>The first on a ray, if any, and where the ray meets it or ends.</summary>
        public (uint? Id, ThrongPoint At) Cast(ThrongPoint from, ThrongPoint to, ThrongFilter filter = default)
        {
            uint id;
            ThrongPoint at;
            Check(throng_cast(Handle, &filter, from, to, &id, &at));
            return (Id(id), at);
        }
    }
}
