// Keeping the entities of an ECS in step.

using System;
using static Throng.Native;

namespace Throng
{
    /// <summary>Links the entities of any ECS with agents. A span that a call returns is overwritten by the next such call.</summary>
    public sealed unsafe class Seam : NativeObject
    {
        readonly ListBuffer<ThrongWrite> writes = new();
        readonly ListBuffer<ThrongSeamEvent> events = new();
        readonly ListBuffer<ThrongRefusal> refusals = new();
        readonly ListBuffer<ThrongSeamPose> poses = new();
        readonly ListBuffer<ThrongSeamSmoothPose> smoothPoses = new();

        public Seam() : base(Create()) { }

        static ulong Create()
        {
            ulong made;
            return Made(throng_seam_create(&made), in made);
        }

        /// <summary>Gives the commands that changes to components stand for. Call it before each tick, and then take the writes.</summary>
        public ThrongPending Submit(Crowd crowd, ReadOnlySpan<ThrongComponents> changes)
        {
            ThrongPending pending;
            fixed (ThrongComponents* items = changes)
                Check(throng_seam_submit(Handle, crowd.Handle, items, (uint)changes.Length, &pending), crowd);
            return pending;
        }

        /// <summary>Brings the entities in line with the simulation. Call it after each tick and each restore, and then take the writes.</summary>
        public ThrongPending WriteBack(Crowd crowd, ReadOnlySpan<ThrongComponents> changes)
        {
            ThrongPending pending;
            fixed (ThrongComponents* items = changes)
                Check(throng_seam_write_back(Handle, crowd.Handle, items, (uint)changes.Length, &pending), crowd);
            return pending;
        }

        /// <summary>Takes as many new, empty entities as are pending, and lists the writes, to be carried out in order.</summary>
        public ReadOnlySpan<ThrongWrite> TakeWrites(ReadOnlySpan<ulong> entities)
        {
            var list = writes;
            fixed (ulong* made = entities)
            lock (list)
            {
                while (list.HasGrown(throng_seam_take_writes(Handle, made, (uint)entities.Length, list.Start, list.Capacity, list.Count), this)) { }
                return list.Items;
            }
        }

        /// <summary>The goal that a write gives an entity. If its kind is None, remove the component.</summary>
        public ThrongGoal Goal(ulong entity)
        {
            ThrongGoal goal;
            Check(throng_seam_goal(Handle, entity, &goal));
            return goal;
        }

        /// <summary>An agent's entity, if it has one.</summary>
        public ulong? Entity(uint agent)
        {
            ulong entity;
            Check(throng_seam_entity(Handle, agent, &entity));
            return entity == THRONG_NO_ENTITY ? null : entity;
        }

        /// <summary>After a write-back, the events that no earlier one had.</summary>
        public ReadOnlySpan<ThrongSeamEvent> Events()
        {
            var list = events;
            lock (list)
            {
                while (list.HasGrown(throng_seam_list_events(Handle, list.Start, list.Capacity, list.Count), this)) { }
                return list.Items;
            }
        }

        /// <summary>The same for changes that were refused.</summary>
        public ReadOnlySpan<ThrongRefusal> Refusals()
        {
            var list = refusals;
            lock (list)
            {
                while (list.HasGrown(throng_seam_list_refusals(Handle, list.Start, list.Capacity, list.Count), this)) { }
                return list.Items;
            }
        }

        /// <summary>The entities that are not yet drawn where they stand. Call it for each frame.</summary>
        public ReadOnlySpan<ThrongSeamPose> Poses(Crowd crowd, float alpha)
        {
            var list = poses;
            lock (list)
            {
                while (list.HasGrown(throng_seam_list_poses(Handle, crowd.Handle, alpha, list.Start, list.Capacity, list.Count), this, crowd)) { }
                return list.Items;
            }
        }

        /// <summary>The same, smoothed.</summary>
        public ReadOnlySpan<ThrongSeamSmoothPose> SmoothPoses(Crowd crowd, float alpha)
        {
            var list = smoothPoses;
            lock (list)
            {
                while (list.HasGrown(throng_seam_list_smooth_poses(Handle, crowd.Handle, alpha, list.Start, list.Capacity, list.Count), this, crowd)) { }
                return list.Items;
            }
        }

        /// <summary>Limits how fast a class turns in those.</summary>
        public void SetTurnRate(ushort classId, float radiansPerTick) => Check(throng_seam_set_turn_rate(Handle, classId, radiansPerTick));
    }
}
