// Rollback, recording and lockstep.

using System;
using static Throng.Native;

namespace Throng
{
    public sealed unsafe partial class Crowd
    {
        /// <summary>Copies the state.</summary>
        public Snapshot Snapshot()
        {
            ulong snapshot;
            Check(throng_snapshot(Handle, &snapshot));
            return new Snapshot(snapshot);
        }

        /// <summary>The same into an old snapshot, whose memory is used again. It suits every tick.</summary>
        public void SnapshotInto(Snapshot snapshot) => Check(throng_snapshot_into(Handle, snapshot.Handle), snapshot);

        /// <summary>Takes on the state of a snapshot. Ids, the tick and a recording go back with it.</summary>
        public void Restore(Snapshot snapshot) => Check(throng_restore(Handle, snapshot.Handle), snapshot);

        /// <summary>Starts a replay. Key frames make seeking quicker, and the payload is the game's own.</summary>
        public void Record(string path, ulong keyFrameTicks = 1000, ReadOnlySpan<byte> payload = default)
        {
            fixed (byte* text = Text.Terminated(path), bytes = payload)
                Check(throng_record(Handle, text, keyFrameTicks, bytes, (uint)payload.Length));
        }

        /// <summary>Throws if the recording has broken off, as on a full disk.</summary>
        public void CheckRecording() => Check(throng_check_recording(Handle));

        /// <summary>Finishes the recording, and waits until it is on the disk.</summary>
        public void StopRecording() => Check(throng_stop_recording(Handle));

        /// <summary>Carries out the first command of a packet's bytes, and moves on past it. If it is refused, that is so on every peer.</summary>
        /// <remarks>It throws after it has moved on. Bytes that are no command are dropped, with all that follow.</remarks>
        public ThrongApplied Apply(ref ReadOnlySpan<byte> bytes)
        {
            ThrongApplied applied = default;
            ThrongResult result;
            fixed (byte* start = bytes) result = throng_apply(Handle, start, (uint)bytes.Length, &applied);
            bytes = applied.size == 0 ? default : bytes.Slice((int)applied.size);
            Check(result);
            return applied;
        }
    }
}
