// A simulation: building it, its ticks, and what a game reads in each frame.

using System;
using static Throng.Native;

namespace Throng
{
    /// <summary>A world and its agents. A span that a call returns is overwritten by the next such call, and allocates nothing.</summary>
    public sealed unsafe partial class Crowd : CommandTarget
    {
        readonly ListBuffer<ThrongEvent> events = new();
        readonly ListBuffer<ThrongChange> changes = new();
        readonly ListBuffer<ThrongPosition> positions = new();
        readonly ListBuffer<ThrongSprite> sprites = new();
        readonly ListBuffer<ThrongEngagement> engagements = new();

        Crowd(ulong handle) : base(handle) { }

        internal Crowd(Replay replay) : base(replay) { }

        /// <summary>Open floor, with the <see cref="DefaultOptions"/>.</summary>
        public Crowd(uint width, uint height) : this(width, height, DefaultOptions) { }

        /// <summary>A world that is all of one terrain.</summary>
        public Crowd(uint width, uint height, ThrongOptions options) : base(Create(Sized(options, width, height))) { }

        /// <summary>The kernels run on the CPU, since the GPU is the engine's, and steps are no events.</summary>
        public static ThrongOptions DefaultOptions => new() { backend = ThrongBackend.Cpu, muted_events = (uint)ThrongEventKind.Moved };

        /// <summary>The library's release.</summary>
        public static string Version => Text.Read(throng_version());

        /// <summary>A world from lines of letters: "." is floor and "#" a wall.</summary>
        public static Crowd FromAscii(string rows, ThrongOptions? options = null)
        {
            var settings = Sized(options ?? DefaultOptions, 0, 0);
            ulong sim;
            fixed (byte* text = Text.Terminated(rows)) return new Crowd(Made(throng_create_from_ascii(&settings, text, &sim), in sim));
        }

        /// <summary>A world from a terrain for each tile, row by row and layer by layer, and a cost for each or for none.</summary>
        public static Crowd FromTiles(
            uint width, uint height, ReadOnlySpan<byte> terrains, ReadOnlySpan<byte> costs = default, ThrongOptions? options = null)
        {
            var settings = Sized(options ?? DefaultOptions, width, height);
            ulong sim;
            fixed (byte* kinds = terrains, slowness = costs)
            {
                var result = throng_create_from_tiles(&settings, kinds, (uint)terrains.Length, slowness, (uint)costs.Length, &sim);
                return new Crowd(Made(result, in sim));
            }
        }

        /// <summary>A simulation that goes on from a snapshot, on the CPU.</summary>
        public static Crowd FromSnapshot(Snapshot snapshot)
        {
            ulong sim;
            var crowd = new Crowd(Made(throng_create_from_snapshot(snapshot.Handle, &sim), in sim));
            GC.KeepAlive(snapshot);
            crowd.MuteEvents(ThrongEventKind.Moved);
            return crowd;
        }

        static ThrongOptions Sized(ThrongOptions options, uint width, uint height)
        {
            (options.struct_size, options.width, options.height) = ((uint)sizeof(ThrongOptions), width, height);
            return options;
        }

        static ulong Create(ThrongOptions options)
        {
            ulong sim;
            return Made(throng_create(&options, &sim), in sim);
        }

        /// <summary>Runs one tick. Each agent takes at most one step.</summary>
        public void Step() => Check(throng_step(Handle));

        /// <summary>The size, the tick and the counts.</summary>
        public ThrongInfo Info
        {
            get
            {
                var info = new ThrongInfo { struct_size = (uint)sizeof(ThrongInfo) };
                Check(throng_get_info(Handle, &info));
                return info;
            }
        }

        /// <summary>A hash of the whole state. It is the same on every machine.</summary>
        public ulong StateHash()
        {
            ulong hash;
            Check(throng_state_hash(Handle, &hash));
            return hash;
        }

        /// <summary>The hash of one part, for finding out why two simulations differ.</summary>
        public ulong PartHash(ThrongPart part)
        {
            ulong hash;
            Check(throng_part_hash(Handle, part, &hash));
            return hash;
        }

        /// <summary>Leaves out the events of these kinds, and no others.</summary>
        public void MuteEvents(ThrongEventKind kinds) => Check(throng_mute_events(Handle, (uint)kinds));

        /// <summary>Chooses whether each tick yields a <see cref="Delta"/>.</summary>
        public void SetDeltas(bool areWanted) => Check(throng_set_deltas(Handle, Flag(areWanted)));

        /// <summary>The events of the last tick, and of the commands just before it, by agent.</summary>
        public ReadOnlySpan<ThrongEvent> Events()
        {
            var list = events;
            lock (list)
            {
                while (list.HasGrown(throng_list_events(Handle, list.Start, list.Capacity, list.Count), this)) { }
                return list.Items;
            }
        }

        /// <summary>All that the last tick and the commands before it changed.</summary>
        public ReadOnlySpan<ThrongChange> Delta()
        {
            var list = changes;
            lock (list)
            {
                while (list.HasGrown(throng_list_delta(Handle, list.Start, list.Capacity, list.Count), this)) { }
                return list.Items;
            }
        }

        /// <summary>Every agent on the board, in no particular order.</summary>
        public ReadOnlySpan<ThrongPosition> Positions()
        {
            var list = positions;
            lock (list)
            {
                while (list.HasGrown(throng_list_positions(Handle, list.Start, list.Capacity, list.Count), this)) { }
                return list.Items;
            }
        }

        /// <summary>The same between two ticks, on the steps themselves. A <see cref="Smoother"/> gives lines and curves.</summary>
        public ReadOnlySpan<ThrongSprite> Sprites(float alpha)
        {
            var list = sprites;
            lock (list)
            {
                while (list.HasGrown(throng_list_sprites(Handle, alpha, list.Start, list.Capacity, list.Count), this)) { }
                return list.Items;
            }
        }

        /// <summary>Each agent that has an opponent, in the order of ids.</summary>
        public ReadOnlySpan<ThrongEngagement> Engagements()
        {
            var list = engagements;
            lock (list)
            {
                while (list.HasGrown(throng_list_engagements(Handle, list.Start, list.Capacity, list.Count), this)) { }
                return list.Items;
            }
        }

        /// <summary>Chooses the threads: 0 for a shared pool with one for each core, 1 for the caller alone, or more for a pool of its own.</summary>
        public void SetThreads(uint count) => Check(throng_set_threads(Handle, count));

        /// <summary>Chooses where the kernels run.</summary>
        public void SetBackend(ThrongBackend backend) => Check(throng_set_backend(Handle, backend));

        /// <summary>The threads and the backend in use.</summary>
        public ThrongMachine Machine
        {
            get
            {
                var machine = new ThrongMachine { struct_size = (uint)sizeof(ThrongMachine) };
                Check(throng_get_machine(Handle, &machine));
                return machine;
            }
        }

        /// <summary>Tells once why the kernels have fallen back to the CPU.</summary>
        public ThrongFault? TakeGpuFault()
        {
            ThrongFault fault;
            Check(throng_take_gpu_fault(Handle, &fault));
            return fault.kind == ThrongFaultKind.None ? null : fault;
        }

        /// <summary>Makes the GPU fail now, to test a game.</summary>
        public void InjectGpuFault(ThrongFaultKind kind) => Check(throng_inject_gpu_fault(Handle, kind));
    }
}
