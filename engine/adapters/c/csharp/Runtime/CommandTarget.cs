// The commands: every call that changes the state.

using System;
using static Throng.Native;

namespace Throng
{
    /// <summary>A <see cref="Crowd"/>, which carries a command out, or a <see cref="Packet"/>, which stores it and returns nothing of use.</summary>
    public abstract unsafe class CommandTarget : NativeObject
    {
        private protected CommandTarget(ulong handle) : base(handle) { }
        private protected CommandTarget(NativeObject owner) : base(owner) { }

        /// <summary>Makes all of these edits, in turn, or none.</summary>
        public void Edit(ReadOnlySpan<ThrongEdit> edits, ThrongOccupied occupied = ThrongOccupied.Evict)
        {
            fixed (ThrongEdit* items = edits) Check(throng_edit(Handle, items, (uint)edits.Length, occupied));
        }

        /// <summary>Makes one edit.</summary>
        public void Edit(ThrongEdit edit, ThrongOccupied occupied = ThrongOccupied.Evict) => Check(throng_edit(Handle, &edit, 1, occupied));

        /// <summary>Builds a wall. Whoever stands there is moved.</summary>
        public void Block(ThrongTile tile) => Edit(ThrongEdit.Block(tile));

        /// <summary>Makes a tile plain floor.</summary>
        public void Open(ThrongTile tile) => Edit(ThrongEdit.Open(tile));

        /// <summary>Changes how routes react to crowds.</summary>
        public void SetPricing(ThrongPricing pricing) => Check(throng_set_pricing(Handle, pricing));

        /// <summary>Changes the cap on a tick's routing work.</summary>
        public void SetRouteBudget(uint chunksPerTick) => Check(throng_set_route_budget(Handle, chunksPerTick));

        /// <summary>Counts so many more agents as having waited a tick on each tile, for units that the game moves by itself.</summary>
        public void AddCongestion(ReadOnlySpan<ThrongTile> tiles, ReadOnlySpan<uint> waits)
        {
            fixed (ThrongTile* at = tiles)
            fixed (uint* counts = waits) Check(throng_add_congestion(Handle, at, counts, Count(tiles.Length, waits.Length)));
        }

        /// <summary>Adds a movement class, with its exceptions to "floors cost 1, and walls are closed".</summary>
        public ushort AddClass(byte size = 1, ReadOnlySpan<ThrongFooting> footings = default, bool collides = true)
        {
            var body = new ThrongClass { struct_size = (uint)sizeof(ThrongClass), size = size, is_non_colliding = Flag(!collides) };
            var id = ushort.MaxValue;
            fixed (ThrongFooting* items = footings) Check(throng_add_class(Handle, &body, items, (uint)footings.Length, &id));
            return id;
        }

        /// <summary>Adds all of these agents or none. Ids count from 0, and are never reused.</summary>
        public uint[] Spawn(ReadOnlySpan<ThrongAgent> agents)
        {
            var ids = new uint[agents.Length];
            fixed (ThrongAgent* items = agents)
            fixed (uint* made = ids) Check(throng_spawn(Handle, items, (uint)agents.Length, made));
            return ids;
        }

        /// <summary>Adds an agent.</summary>
        public uint Spawn(ThrongAgent agent)
        {
            var id = THRONG_NO_ID;
            Check(throng_spawn(Handle, &agent, 1, &id));
            return id;
        }

        /// <summary>Adds an agent on the free tile nearest to this one.</summary>
        public uint Spawn(int x, int y) => Spawn(ThrongAgent.Near((x, y)));

        /// <summary>Removes all of these agents or none.</summary>
        public void Despawn(ReadOnlySpan<uint> agents)
        {
            fixed (uint* ids = agents) Check(throng_despawn(Handle, ids, (uint)agents.Length));
        }

        /// <summary>Removes an agent.</summary>
        public void Despawn(uint agent) => Check(throng_despawn(Handle, &agent, 1));

        /// <summary>Moves an agent at once. It keeps its orders.</summary>
        public void Teleport(uint agent, ThrongTile to, ThrongPlacement placement = ThrongPlacement.Exact) =>
            Check(throng_teleport(Handle, agent, to, placement));

        /// <summary>Takes an agent off the board. It keeps its id and its orders.</summary>
        public void Park(uint agent) => Check(throng_park(Handle, agent));

        /// <summary>Puts a parked agent back.</summary>
        public void Place(uint agent, ThrongTile at, ThrongPlacement placement = ThrongPlacement.Exact) =>
            Check(throng_place(Handle, agent, at, placement));

        /// <summary>Replaces an agent's keys.</summary>
        public void SetKeys(uint agent, ReadOnlySpan<uint> keys)
        {
            fixed (uint* items = keys) Check(throng_set_keys(Handle, agent, items, (uint)keys.Length));
        }

        /// <summary>Moves an agent to another team.</summary>
        public void SetTeam(uint agent, byte team) => Check(throng_set_team(Handle, agent, team));

        /// <summary>Sets an agent's speed, from its next step on.</summary>
        public void SetSpeed(uint agent, ThrongSpeed speed) => Check(throng_set_speed(Handle, agent, speed));

        /// <summary>Sets who goes first in a contest.</summary>
        public void SetPriority(uint agent, byte priority) => Check(throng_set_priority(Handle, agent, priority));

        /// <summary>Says whether one team makes way for another. At first only a team's own agents do.</summary>
        public void SetPushing(byte pusher, byte pushed, bool mayPush) => Check(throng_set_pushing(Handle, pusher, pushed, Flag(mayPush)));

        /// <summary>Says whether one team attacks another. At first each attacks all others.</summary>
        public void SetHostility(byte team, byte other, bool isHostile) => Check(throng_set_hostility(Handle, team, other, Flag(isHostile)));

        /// <summary>Gives all of these orders, in turn, or none.</summary>
        public void Order(ReadOnlySpan<ThrongOrder> orders)
        {
            fixed (ThrongOrder* items = orders) Check(throng_order(Handle, items, (uint)orders.Length));
        }

        /// <summary>Gives one order. Only going and queueing take a goal.</summary>
        public void Order(uint agent, ThrongOrderKind kind, ThrongGoal goal = default)
        {
            var order = new ThrongOrder { agent = agent, kind = kind, goal = goal };
            Check(throng_order(Handle, &order, 1));
        }

        /// <summary>Sends an agent to a goal.</summary>
        public void Send(uint agent, ThrongGoal goal) => Order(agent, ThrongOrderKind.Go, goal);

        /// <summary>Sends an agent to a tile.</summary>
        public void Send(uint agent, int x, int y) => Send(agent, ThrongGoal.Tile((x, y)));

        /// <summary>Makes an agent visit these goals in turn, for ever.</summary>
        public void Patrol(uint agent, ReadOnlySpan<ThrongGoal> goals)
        {
            fixed (ThrongGoal* items = goals) Check(throng_patrol(Handle, agent, items, (uint)goals.Length));
        }

        /// <summary>Gives all of these orders to fight, or none.</summary>
        public void Attack(ReadOnlySpan<ThrongAttackOrder> orders)
        {
            fixed (ThrongAttackOrder* items = orders) Check(throng_attack(Handle, items, (uint)orders.Length));
        }

        /// <summary>Makes an agent fight, on its way to a goal, or else whatever it does now.</summary>
        public void Attack(uint agent, ThrongAttack attack, ThrongGoal goal = default)
        {
            var order = new ThrongAttackOrder { agent = agent, goal = goal, attack = attack };
            Check(throng_attack(Handle, &order, 1));
        }

        /// <summary>Sends each member to a place of its own around a tile, and tells the places.</summary>
        public ThrongTile[] MoveGroup(ReadOnlySpan<uint> members, ThrongTile to, ThrongGroupSpeed speed = ThrongGroupSpeed.Own)
        {
            var places = new ThrongTile[members.Length];
            fixed (uint* ids = members)
            fixed (ThrongTile* dealt = places) Check(throng_move_group(Handle, ids, (uint)members.Length, to, speed, dealt));
            return places;
        }

        /// <summary>Sends a group somewhere, and tells the places. Members that are gone or parked are passed over.</summary>
        public ThrongMember[] SendGroup(ReadOnlySpan<uint> members, ThrongGroupOrder order, ReadOnlySpan<ThrongSlot> slots = default)
        {
            order.struct_size = (uint)sizeof(ThrongGroupOrder);
            var placed = new ThrongMember[members.Length];
            uint count = 0;
            fixed (uint* ids = members)
            fixed (ThrongSlot* shape = slots)
            fixed (ThrongMember* dealt = placed)
                Check(throng_order_group(Handle, ids, (uint)members.Length, &order, shape, (uint)slots.Length, dealt, &count));
            return placed[..(int)count];
        }

        /// <summary>The same in a formation. With an attack, it is an attack-move.</summary>
        public ThrongMember[] SendGroup(ReadOnlySpan<uint> members, ThrongTile to, ThrongFormation formation, ThrongAttack? attack = null) =>
            SendGroup(members, new ThrongGroupOrder { to = to, formation = formation, attacks = Flag(attack.HasValue), attack = attack ?? default });

        /// <summary>Adds a goal that can be changed later. The tiles are for <see cref="ThrongGoal.Set"/>.</summary>
        public uint AddGoal(ThrongGoal goal, ReadOnlySpan<ThrongTile> tiles = default)
        {
            var id = THRONG_NO_ID;
            fixed (ThrongTile* items = tiles) Check(throng_add_goal(Handle, &goal, items, (uint)tiles.Length, &id));
            return id;
        }

        /// <summary>Changes a shared goal, which redirects all who follow it.</summary>
        public void SetGoal(uint id, ThrongGoal goal, ReadOnlySpan<ThrongTile> tiles = default)
        {
            fixed (ThrongTile* items = tiles) Check(throng_set_goal(Handle, id, &goal, items, (uint)tiles.Length));
        }

        /// <summary>Gives up a shared goal's id. Those who follow it keep it as it last was.</summary>
        public void RemoveGoal(uint id) => Check(throng_remove_goal(Handle, id));

        /// <summary>Adds all of these entities or none.</summary>
        public uint[] SpawnEntities(ReadOnlySpan<ThrongEntity> entities)
        {
            var ids = new uint[entities.Length];
            fixed (ThrongEntity* items = entities)
            fixed (uint* made = ids) Check(throng_spawn_entities(Handle, items, (uint)entities.Length, made));
            return ids;
        }

        /// <summary>Removes all of these entities or none.</summary>
        public void DespawnEntities(ReadOnlySpan<uint> entities)
        {
            fixed (uint* ids = entities) Check(throng_despawn_entities(Handle, ids, (uint)entities.Length));
        }

        /// <summary>Moves all of these entities or none.</summary>
        public void MoveEntities(ReadOnlySpan<uint> entities, ReadOnlySpan<ThrongPoint> positions)
        {
            fixed (uint* ids = entities)
            fixed (ThrongPoint* to = positions) Check(throng_move_entities(Handle, ids, to, Count(entities.Length, positions.Length)));
        }

        /// <summary>Changes anything about an entity but its id and its columns.</summary>
        public void ReplaceEntity(uint id, ThrongEntity entity) => Check(throng_replace_entity(Handle, id, &entity));

        /// <summary>Gives every agent or every entity a value.</summary>
        public Column<T> AddColumn<T>(string name, T initial, ThrongAmong among = ThrongAmong.Agents) where T : unmanaged
        {
            ulong id;
            fixed (byte* text = Text.Terminated(name)) Check(throng_add_column(Handle, among, text, &initial, (uint)sizeof(T), &id));
            return new Column<T>(name, among);
        }

        /// <summary>Sets the values of all of these ids or none.</summary>
        public void Write<T>(Column<T> column, ReadOnlySpan<uint> owners, ReadOnlySpan<T> values) where T : unmanaged
        {
            var size = checked((uint)values.Length * (uint)sizeof(T));
            fixed (uint* ids = owners)
            fixed (T* items = values) Check(throng_write_column(Handle, column.Id, ids, (uint)owners.Length, items, size));
        }
    }
}
