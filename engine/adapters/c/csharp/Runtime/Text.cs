// Text as the library has it: UTF-8 with a terminator.

using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Throng
{
    static unsafe class Text
    {
        public static string Read(byte* text) => Marshal.PtrToStringUTF8((IntPtr)text) ?? "";

        /// <summary>Reads a struct's array, which a game may have filled to the last byte.</summary>
        public static string Read(byte* text, int capacity)
        {
            var bytes = new ReadOnlySpan<byte>(text, capacity);
            var end = bytes.IndexOf((byte)0);
            return Encoding.UTF8.GetString(end < 0 ? bytes : bytes.Slice(0, end));
        }

        public static byte[] Terminated(string text) =>
            text.IndexOf('\0') < 0 ? Encoding.UTF8.GetBytes(text + '\0') : throw new ArgumentException("The text has a NUL.");
    }
}
