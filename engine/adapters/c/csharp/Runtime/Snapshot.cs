// Saves.

using System;
using static Throng.Native;

namespace Throng
{
    /// <summary>The whole state at one moment.</summary>
    public sealed unsafe class Snapshot : NativeObject
    {
        internal Snapshot(ulong handle) : base(handle) { }

        /// <summary>Reads a file.</summary>
        public static Snapshot Load(string path)
        {
            ulong made;
            fixed (byte* text = Text.Terminated(path)) return new Snapshot(Made(throng_snapshot_load(text, &made), in made));
        }

        /// <summary>Reads a file's bytes, which may come from anyone.</summary>
        public static Snapshot FromBytes(ReadOnlySpan<byte> bytes)
        {
            ulong made;
            fixed (byte* start = bytes) return new Snapshot(Made(throng_snapshot_from_bytes(start, (uint)bytes.Length, &made), in made));
        }

        /// <summary>Writes a file, so that a crash never costs the save that was there.</summary>
        public void Save(string path)
        {
            fixed (byte* text = Text.Terminated(path)) Check(throng_snapshot_save(Handle, text));
        }

        /// <summary>The bytes that a file would have.</summary>
        public byte[] ToBytes()
        {
            var list = ListBuffer<byte>.Scratch;
            while (list.HasGrown(throng_snapshot_to_bytes(Handle, list.Start, list.Capacity, list.Count), this)) { }
            return list.Items.ToArray();
        }

        /// <summary>The game's own bytes, which are saved with the state.</summary>
        public byte[] Payload()
        {
            var list = ListBuffer<byte>.Scratch;
            while (list.HasGrown(throng_snapshot_payload(Handle, list.Start, list.Capacity, list.Count), this)) { }
            return list.Items.ToArray();
        }

        /// <summary>Replaces those.</summary>
        public void SetPayload(ReadOnlySpan<byte> payload)
        {
            fixed (byte* start = payload) Check(throng_snapshot_set_payload(Handle, start, (uint)payload.Length));
        }

        /// <summary>Makes it go on under the latest rules.</summary>
        public void Upgrade() => Check(throng_snapshot_upgrade(Handle));
    }
}
