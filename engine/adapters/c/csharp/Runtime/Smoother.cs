// Smooth poses.

using System;
using static Throng.Native;

namespace Throng
{
    /// <summary>Turns steps into straight lines and curves, for drawing. Keep it from frame to frame, through loads and rollbacks too.</summary>
    public sealed unsafe class Smoother : NativeObject
    {
        readonly ListBuffer<ThrongSmoothSprite> sprites = new();

        public Smoother() : base(Create()) { }

        static ulong Create()
        {
            ulong made;
            return Made(throng_smoother_create(&made), in made);
        }

        /// <summary>Limits how fast a class's facing turns. Without a limit, a turn takes one step.</summary>
        public void SetTurnRate(ushort classId, float radiansPerTick) => Check(throng_smoother_set_turn_rate(Handle, classId, radiansPerTick));

        /// <summary>All agents on the board, when the fraction alpha of the time to the next tick has passed. The next call overwrites them.</summary>
        public ReadOnlySpan<ThrongSmoothSprite> Sprites(Crowd crowd, float alpha)
        {
            var list = sprites;
            lock (list)
            {
                while (list.HasGrown(throng_smoother_list_sprites(Handle, crowd.Handle, alpha, list.Start, list.Capacity, list.Count), this, crowd)) { }
                return list.Items;
            }
        }
    }
}
