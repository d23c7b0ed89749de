// Rooms, districts and stockpiles.

using System;
using static Throng.Native;

namespace Throng
{
    /// <summary>Groups a floor plan's regions into areas. After an edit its calls throw <see cref="ThrongResult.Stale"/> until it is rebuilt.</summary>
    public sealed unsafe class Areas : NativeObject
    {
        public Areas() : base(Create()) { }

        static ulong Create()
        {
            ulong made;
            return Made(throng_areas_create(&made), in made);
        }

        /// <summary>Finds the areas anew, by room or by paint.</summary>
        public void Rebuild(Crowd crowd, ThrongAreaKeys by = ThrongAreaKeys.Rooms) =>
            Check(throng_areas_rebuild(Handle, crowd.Handle, by, null, 0), crowd);

        /// <summary>The same by the game's key for each region. Key 0 leaves a region out.</summary>
        public void Rebuild(Crowd crowd, Converter<ThrongRegion, ulong> key)
        {
            var keys = Array.ConvertAll(crowd.Regions(), key);
            fixed (ulong* items = keys) Check(throng_areas_rebuild(Handle, crowd.Handle, ThrongAreaKeys.Given, items, (uint)keys.Length), crowd);
        }

        /// <summary>All areas, in the order of their ids, which count from 1.</summary>
        public ThrongArea[] All(Crowd crowd)
        {
            var list = ListBuffer<ThrongArea>.Scratch;
            while (list.HasGrown(throng_areas_list(Handle, crowd.Handle, list.Start, list.Capacity, list.Count), this, crowd)) { }
            return list.Items.ToArray();
        }

        /// <summary>Each pair of areas that touch or are linked.</summary>
        public ThrongBorder[] Borders(Crowd crowd)
        {
            var list = ListBuffer<ThrongBorder>.Scratch;
            while (list.HasGrown(throng_areas_list_borders(Handle, crowd.Handle, list.Start, list.Capacity, list.Count), this, crowd)) { }
            return list.Items.ToArray();
        }

        /// <summary>The id of a tile's area, if it has one.</summary>
        public uint? At(Crowd crowd, ThrongTile tile)
        {
            uint id;
            Check(throng_areas_get_ids(Handle, crowd.Handle, &tile, 1, &id), crowd);
            return id == 0 ? null : id;
        }
    }
}
