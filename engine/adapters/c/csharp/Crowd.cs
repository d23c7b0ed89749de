// A start for a game's own wrapper over Throng.cs. It uses nothing of Unity's, so it runs on any C# runtime.

using System;
using System.Runtime.InteropServices;
using static Throng.Native;

namespace Throng
{
    public sealed unsafe class Crowd : IDisposable
    {
        ThrongSprite[] sprites = new ThrongSprite[0];
        ThrongSmoothSprite[] smoothSprites = new ThrongSmoothSprite[0];
        ulong smoother;

        /// <summary>The simulation, for any other call of <see cref="Native"/>.</summary>
        public ulong Handle { get; private set; }

        public Crowd(uint width, uint height)
        {
            if (throng_abi_version() < THRONG_ABI_VERSION) throw new NotSupportedException("throng_c is too old");
            var options = new ThrongOptions { width = width, height = height };
            options.struct_size = (uint)sizeof(ThrongOptions);
            options.backend = ThrongBackend.Cpu;
            options.muted_events = (uint)ThrongEventKind.Moved;
            ulong sim;
            Check(throng_create(&options, &sim));
            Handle = sim;
            fixed (ulong* made = &smoother) Check(throng_smoother_create(made));
        }

        public static void Check(ThrongResult result)
        {
            if (result == ThrongResult.Ok) return;
            throw new InvalidOperationException(Marshal.PtrToStringUTF8((IntPtr)throng_last_error()));
        }

        public uint Spawn(int x, int y)
        {
            var agent = new ThrongAgent { tile = new ThrongTile { x = x, y = y }, placement = ThrongPlacement.Nearest };
            uint id;
            Check(throng_spawn(Handle, &agent, 1, &id));
            return id;
        }

        public void Send(uint agent, int x, int y)
        {
            var goal = new ThrongGoal { kind = ThrongGoalKind.Tile, tile = new ThrongTile { x = x, y = y } };
            var order = new ThrongOrder { agent = agent, kind = ThrongOrderKind.Go, goal = goal };
            Check(throng_order(Handle, &order, 1));
        }

        /// <summary>Sends a selection somewhere in a formation. With an attack, it fights on the way.</summary>
        public void SendGroup(uint[] members, int x, int y, ThrongFormation formation, ThrongAttack? attack = null)
        {
            var order = new ThrongGroupOrder { formation = formation, to = new ThrongTile { x = x, y = y } };
            order.struct_size = (uint)sizeof(ThrongGroupOrder);
            order.attacks = (byte)(attack.HasValue ? 1 : 0);
            order.attack = attack.GetValueOrDefault();
            uint count;
            fixed (uint* ids = members)
            fixed (ThrongMember* placed = new ThrongMember[members.Length])
            {
                Check(throng_order_group(Handle, ids, (uint)members.Length, &order, null, 0, placed, &count));
            }
        }

        /// <summary>The enemy that an agent fights, if any.</summary>
        public uint? Opponent(uint agent)
        {
            uint opponent;
            Check(throng_get_opponents(Handle, &agent, 1, &opponent));
            return opponent == THRONG_NO_ID ? (uint?)null : opponent;
        }

        public void SetTeam(uint agent, byte team) => Check(throng_set_team(Handle, agent, team));

        public void Step() => Check(throng_step(Handle));

        public void SetTurnRate(ushort classId, float radiansPerTick) =>
            Check(throng_smoother_set_turn_rate(smoother, classId, radiansPerTick));

        /// <summary>All agents on the board, from one call for each frame. The next call overwrites them.</summary>
        public ArraySegment<ThrongSmoothSprite> SmoothSprites(float alpha)
        {
            uint count;
            ThrongResult result;
            fixed (ThrongSmoothSprite* buffer = smoothSprites)
            {
                result = throng_smoother_list_sprites(smoother, Handle, alpha, buffer, (uint)smoothSprites.Length, &count);
            }
            if (result == ThrongResult.TooSmall)
            {
                smoothSprites = new ThrongSmoothSprite[2 * count];
                return SmoothSprites(alpha);
            }
            Check(result);
            return new ArraySegment<ThrongSmoothSprite>(smoothSprites, 0, (int)count);
        }

        /// <summary>The same without smoothing.</summary>
        public ArraySegment<ThrongSprite> Sprites(float alpha)
        {
            uint count;
            ThrongResult result;
            fixed (ThrongSprite* buffer = sprites)
            {
                result = throng_list_sprites(Handle, alpha, buffer, (uint)sprites.Length, &count);
            }
            if (result == ThrongResult.TooSmall)
            {
                sprites = new ThrongSprite[2 * count];
                return Sprites(alpha);
            }
            Check(result);
            return new ArraySegment<ThrongSprite>(sprites, 0, (int)count);
        }

        public void Dispose()
        {
            if (Handle != 0) throng_destroy(Handle);
            if (smoother != 0) throng_destroy(smoother);
            Handle = smoother = 0;
        }
    }
}
