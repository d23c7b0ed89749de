// Dealing jobs out to workers.

using System;
using static Throng.Native;

namespace Throng
{
    /// <summary>Pairs requesters with candidates. It needs no simulation.</summary>
    public static class Assignment
    {
        /// <summary>Tells for each requester the index of its candidate, if it gets one.</summary>
        /// <param name="priorities">One for each requester. The higher is served first.</param>
        /// <param name="capacities">How many requesters each candidate takes.</param>
        /// <param name="score">Of a requester and a candidate. Lower is better, and null forbids the pair.</param>
        /// <param name="method">The best pairing, or a quick one.</param>
        public static unsafe int?[] Solve(
            ReadOnlySpan<uint> priorities, ReadOnlySpan<uint> capacities, Func<int, int, long?> score, ThrongAssignment method = ThrongAssignment.Exact)
        {
            var (rows, columns) = (priorities.Length, capacities.Length);
            var scores = new long[checked(rows * columns)];
            for (var pair = 0; pair < scores.Length; pair++) scores[pair] = score(pair / columns, pair % columns) ?? THRONG_NO_SCORE;
            var choices = new uint[rows];
            fixed (uint* ranks = priorities, rooms = capacities, chosen = choices)
            fixed (long* table = scores) ThrongException.ThrowIfFailed(throng_assign(method, ranks, (uint)rows, rooms, (uint)columns, table, chosen));
            return Array.ConvertAll(choices, choice => choice == THRONG_NO_ID ? null : (int?)choice);
        }
    }
}
