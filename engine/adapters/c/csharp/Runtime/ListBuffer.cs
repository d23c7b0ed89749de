// The calls that list: ask, and if there is too little room, grow and ask again.

using System;
using System.Runtime.InteropServices;

namespace Throng
{
    /// <summary>A pinned array, so that a span of it stays safe whatever becomes of the buffer. Only one thread may use it at a time.</summary>
    sealed unsafe class ListBuffer<T> where T : unmanaged
    {
        [ThreadStatic] static ListBuffer<T>? scratch;

        T[] items = Array.Empty<T>();
        GCHandle pin;
        readonly uint* count = (uint*)Marshal.AllocHGlobal(sizeof(uint));

        ~ListBuffer()
        {
            if (pin.IsAllocated) pin.Free();
            Marshal.FreeHGlobal((IntPtr)count);
        }

        /// <summary>This thread's, for an answer that is copied out at once.</summary>
        public static ListBuffer<T> Scratch => scratch ??= new ListBuffer<T>();

        public T* Start => pin.IsAllocated ? (T*)pin.AddrOfPinnedObject() : null;
        public uint Capacity => (uint)items.Length;
        public uint* Count => count;
        public ReadOnlySpan<T> Items => new ReadOnlySpan<T>(items, 0, (int)*count);

        /// <summary>Whether the call has to be made again, with the room that there is now.</summary>
        public bool HasGrown(ThrongResult result, NativeObject? caller, NativeObject? other = null)
        {
            GC.KeepAlive(caller);
            GC.KeepAlive(other);
            if (result != ThrongResult.TooSmall)
            {
                ThrongException.ThrowIfFailed(result);
                return false;
            }
            var larger = new T[Math.Min(*count + *count / 2L, int.MaxValue)];
            if (pin.IsAllocated) pin.Free();
            (items, pin) = (larger, GCHandle.Alloc(larger, GCHandleType.Pinned));
            return true;
        }
    }
}
