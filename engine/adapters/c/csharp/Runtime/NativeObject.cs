// The life of a handle.

using System;
using System.Threading;
using static Throng.Native;

namespace Throng
{
    /// <summary>Owns a handle. Once it is disposed, its calls throw <see cref="ObjectDisposedException"/>.</summary>
    public abstract class NativeObject : IDisposable
    {
        long handle;
        readonly NativeObject? owner;

        private protected NativeObject(ulong handle) => this.handle = (long)handle;

        /// <summary>Another face of an object, which lives as long as that does.</summary>
        private protected NativeObject(NativeObject owner) => this.owner = owner;

        /// <summary>Destroys what the game has forgotten to.</summary>
        ~NativeObject() => Destroy();

        /// <summary>For calls of <see cref="Native"/>.</summary>
        public ulong Handle => owner?.Handle ?? (handle != 0 ? (ulong)handle : throw new ObjectDisposedException(GetType().Name));

        /// <summary>Frees it now. Doing so twice does no harm.</summary>
        public void Dispose()
        {
            Destroy();
            GC.SuppressFinalize(this);
        }

        void Destroy()
        {
            var owned = Interlocked.Exchange(ref handle, 0);
            if (owned != 0) throng_destroy((ulong)owned);
        }

        /// <summary>Also keeps this and another object of the call from being finalised before the call has ended.</summary>
        internal void Check(ThrongResult result, NativeObject? other = null)
        {
            ThrongException.ThrowIfFailed(result);
            GC.KeepAlive(this);
            GC.KeepAlive(other);
        }

        /// <summary>Takes the handle that a call has just written.</summary>
        private protected static ulong Made(ThrongResult result, in ulong made)
        {
            if (throng_abi_version() < THRONG_ABI_VERSION) throw new NotSupportedException("throng_c is older than this layer.");
            ThrongException.ThrowIfFailed(result);
            return made;
        }

        private protected static byte Flag(bool value) => (byte)(value ? 1 : 0);

        private protected static uint? Id(uint id) => id == THRONG_NO_ID ? null : id;

        /// <summary>The count of two spans that go together.</summary>
        private protected static uint Count(int length, int other) =>
            length == other ? (uint)length : throw new ArgumentException($"The spans have {length} and {other} items.");
    }
}
