// The one kind of error.

using System;
using static Throng.Native;

namespace Throng
{
    /// <summary>A call was refused, and has changed nothing. The message is the library's.</summary>
    public sealed class ThrongException : InvalidOperationException
    {
        ThrongException(ThrongResult code, string? message) : base(message) => Code = code;

        /// <summary>What went wrong.</summary>
        public ThrongResult Code { get; }

        /// <summary>Throws unless a call of <see cref="Native"/> on this thread has just succeeded.</summary>
        public static unsafe void ThrowIfFailed(ThrongResult result)
        {
            if (result != ThrongResult.Ok) throw new ThrongException(result, Text.Read(throng_last_error()));
        }
    }
}
