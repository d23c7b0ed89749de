// Commands as bytes, for lockstep.

using System;
using static Throng.Native;

namespace Throng
{
    /// <summary>Stores the commands that it is given. Send its bytes to all peers, which <see cref="Crowd.Apply"/> them.</summary>
    public sealed unsafe class Packet : CommandTarget
    {
        public Packet() : base(Create()) { }

        static ulong Create()
        {
            ulong made;
            return Made(throng_packet_create(&made), in made);
        }

        /// <summary>The bytes of its commands. It is then empty.</summary>
        public byte[] Take()
        {
            var list = ListBuffer<byte>.Scratch;
            while (list.HasGrown(throng_packet_take(Handle, list.Start, list.Capacity, list.Count), this)) { }
            return list.Items.ToArray();
        }

        /// <summary>Reads the first command in bytes from anyone, and moves on past it. It tells the agents that it would change.</summary>
        public static (ThrongCommandKind Kind, uint[] Agents) Inspect(ref ReadOnlySpan<byte> bytes)
        {
            var list = ListBuffer<uint>.Scratch;
            ThrongInspected command = default;
            fixed (byte* start = bytes)
            {
                while (list.HasGrown(throng_inspect(start, (uint)bytes.Length, &command, list.Start, list.Capacity, list.Count), null)) { }
            }
            bytes = bytes.Slice((int)command.size);
            return (command.kind, list.Items.ToArray());
        }
    }
}
