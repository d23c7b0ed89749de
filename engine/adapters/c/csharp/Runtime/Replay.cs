// Playing a recording.

using System;
using static Throng.Native;

namespace Throng
{
    /// <summary>A recording that is being played.</summary>
    public sealed unsafe class Replay : NativeObject
    {
        Replay(ulong handle) : base(handle) => Crowd = new Crowd(this);

        /// <summary>Its world, to read and draw. It takes no commands, and ends with the replay.</summary>
        public Crowd Crowd { get; }

        /// <summary>Opens a file at its first tick.</summary>
        public static Replay Open(string path)
        {
            ulong made;
            fixed (byte* text = Text.Terminated(path)) return new Replay(Made(throng_replay_open(text, &made), in made));
        }

        /// <summary>The same from a file's bytes.</summary>
        public static Replay FromBytes(ReadOnlySpan<byte> bytes)
        {
            ulong made;
            fixed (byte* start = bytes) return new Replay(Made(throng_replay_from_bytes(start, (uint)bytes.Length, &made), in made));
        }

        /// <summary>Which ticks it holds, and how it ends.</summary>
        public ThrongReplayInfo Info
        {
            get
            {
                var info = new ThrongReplayInfo { struct_size = (uint)sizeof(ThrongReplayInfo) };
                Check(throng_replay_info(Handle, &info));
                return info;
            }
        }

        /// <summary>The bytes that were given to <see cref="Crowd.Record"/>.</summary>
        public byte[] Payload()
        {
            var list = ListBuffer<byte>.Scratch;
            while (list.HasGrown(throng_replay_payload(Handle, list.Start, list.Capacity, list.Count), this)) { }
            return list.Items.ToArray();
        }

        /// <summary>Plays the next tick and checks its hashes. After the last it returns false.</summary>
        public bool Step()
        {
            byte hasStepped;
            Check(throng_replay_step(Handle, &hasStepped));
            return hasStepped != 0;
        }

        /// <summary>Goes to the moment just after a tick.</summary>
        public void Seek(ulong tick) => Check(throng_replay_seek(Handle, tick));

        /// <summary>Plays all of it, and throws if it leaves the recorded course.</summary>
        public void Verify() => Check(throng_replay_verify(Handle));

        /// <summary>Where it parts from another, if it does.</summary>
        public ThrongDesync? Diff(Replay other)
        {
            ThrongDesync desync;
            Check(throng_replay_diff(Handle, other.Handle, &desync), other);
            return desync.parts == 0 ? null : desync;
        }
    }
}
