// throng: deterministic crowds on a tile world. MIT or Apache-2.0. This file is generated from the Rust sources.
//
// - A call returns THRONG_OK or an error, whose message throng_last_error has. A refused call changes nothing.
// - Start each struct as zeros, which are its defaults. A flag is true unless it is 0. Text is UTF-8.
// - A pointer must have as many items as its count says. It may be null only if that is 0. None is kept.
// - A call that lists takes a buffer, its `capacity` and a `count`. It always sets the count, and writes all or none.
// - Any thread may make any call. Queries of one simulation run at once, and changes wait for their turn.

#ifndef THRONG_H
#define THRONG_H

#include <stdint.h>

// No agent, entity or goal.
#define THRONG_NO_ID UINT32_MAX

// The version of the interface in this file. Each later one only adds to it.
#define THRONG_ABI_VERSION 2

// Plain floor. Terrains 0 to 127 are floors.
#define THRONG_FLOOR 0

// A plain wall. Terrains 128 to 255 are walls.
#define THRONG_WALL 128

// The length of a tile in fixed point.
#define THRONG_ONE INT64_C(65536)

// The score of a requester and a candidate that must not be paired.
#define THRONG_NO_SCORE INT64_MAX

// The one value that is no entity of an ECS.
#define THRONG_NO_ENTITY UINT64_MAX

// How a call went. `throng_last_error` tells more. A later release may add codes.
enum ThrongResult
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // It was done.
  THRONG_OK = 0,
  // A pointer is null.
  THRONG_ERROR_NULL = 1,
  // A handle was never made, is destroyed, or is of another kind.
  THRONG_ERROR_HANDLE = 2,
  // A value is outside what it may be.
  THRONG_ERROR_INVALID = 3,
  // A buffer is too small. The count says what is needed.
  THRONG_ERROR_TOO_SMALL = 4,
  // There would be more of something than the engine can hold.
  THRONG_ERROR_TOO_MANY = 5,
  // The map or the size cannot make a world.
  THRONG_ERROR_MAP = 6,
  // A tile is outside the world, or a point outside the grid.
  THRONG_ERROR_OUT_OF_BOUNDS = 7,
  // The agent cannot stand there.
  THRONG_ERROR_IMPASSABLE = 8,
  // Another agent is in the way.
  THRONG_ERROR_OCCUPIED = 9,
  // No free tile can be reached.
  THRONG_ERROR_NO_ROOM = 10,
  // An agent, an entity, a goal, a class or a column does not exist, or no longer does.
  THRONG_ERROR_UNKNOWN_ID = 11,
  // An id is named twice.
  THRONG_ERROR_REPEATED_ID = 12,
  // The agent is off the board.
  THRONG_ERROR_PARKED = 13,
  // The agent is on the board.
  THRONG_ERROR_NOT_PARKED = 14,
  // The GPU or the threads are not to be had.
  THRONG_ERROR_UNAVAILABLE = 15,
  // A file cannot be read or written.
  THRONG_ERROR_IO = 16,
  // Bytes are cut short, damaged, or something else than was asked for.
  THRONG_ERROR_DAMAGED = 17,
  // A file or a setting is of a newer release.
  THRONG_ERROR_NEWER = 18,
  // A replay has left the recorded course.
  THRONG_ERROR_DESYNC = 19,
  // A bug in throng. The handles that the call was changing can now only be destroyed.
  THRONG_ERROR_PANIC = 20,
  // An index of areas is of another simulation, or older than an edit. Rebuild it.
  THRONG_ERROR_STALE = 21,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ThrongResult ThrongResult;
#else
typedef uint32_t ThrongResult;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How routes react to crowds.
enum ThrongPricing
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Prices follow a running average of the traffic, and know its direction.
  THRONG_PRICING_AVERAGED = 0,
  // Routes go by the terrain alone.
  THRONG_PRICING_OFF = 1,
  // A tile costs more for each agent next to it.
  THRONG_PRICING_CLASSIC = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ThrongPricing ThrongPricing;
#else
typedef uint32_t ThrongPricing;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// When two agents may trade tiles.
enum ThrongSwaps
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // One backs off to where there is room to pass.
  THRONG_SWAPS_NEVER = 0,
  // Once one has waited a while, and the other has nowhere else to go.
  THRONG_SWAPS_IN_DEADLOCK = 1,
  // Whenever that suits them.
  THRONG_SWAPS_ALWAYS = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ThrongSwaps ThrongSwaps;
#else
typedef uint32_t ThrongSwaps;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Where the kernels run.
enum ThrongBackend
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // On a hardware GPU where that is faster, or else on the CPU. No driver is loaded until a call is worth it.
  THRONG_BACKEND_AUTO = 0,
  // On the CPU. No graphics driver is loaded.
  THRONG_BACKEND_CPU = 1,
  // On the best GPU, even a software one.
  THRONG_BACKEND_GPU = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ThrongBackend ThrongBackend;
#else
typedef uint32_t ThrongBackend;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What an edit does to its tile.
enum ThrongEditKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Makes it a plain wall.
  THRONG_EDIT_BLOCK = 0,
  // Makes it plain floor.
  THRONG_EDIT_OPEN = 1,
  // Makes it the terrain `value`.
  THRONG_EDIT_TERRAIN = 2,
  // Makes a step onto it take `value` times as long, from 1 to 255.
  THRONG_EDIT_COST = 3,
  // Lets only agents with `key` in.
  THRONG_EDIT_DOOR = 4,
  // Takes its door away.
  THRONG_EDIT_REMOVE_DOOR = 5,
  // Adds a one-way link to `to`, which takes as long as `value` steps, from 1 to 255.
  THRONG_EDIT_LINK = 6,
  // Removes the link to `to`.
  THRONG_EDIT_REMOVE_LINK = 7,
  // Adds such a link both ways.
  THRONG_EDIT_STAIRS = 8,
  // Removes the links with `to`, both ways.
  THRONG_EDIT_REMOVE_STAIRS = 9,
  // Makes it block sight, unless `value` is 0.
  THRONG_EDIT_OPAQUE = 10,
  // Makes it occupied by something that is not an agent, unless `value` is 0.
  THRONG_EDIT_MARK = 11,
  // Gives it the paint `value`, from 0 to 255.
  THRONG_EDIT_PAINT = 12,
  // Makes `team` route as if it cost `value` quarter steps more, from -128 to 127.
  THRONG_EDIT_DANGER = 13,
  // Bars the step to `to`, which must share a side with it. The step back stays open.
  THRONG_EDIT_FENCE = 14,
  // Opens the step to `to`.
  THRONG_EDIT_REMOVE_FENCE = 15,
  // Bars the steps and the sight between it and `to`, as two fences do.
  THRONG_EDIT_THIN_WALL = 16,
  // Bars the steps between it and `to`, and not the sight.
  THRONG_EDIT_WINDOW = 17,
  // Opens the steps between it and `to`, both ways.
  THRONG_EDIT_REMOVE_THIN_WALL = 18,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ThrongEditKind ThrongEditKind;
#else
typedef uint32_t ThrongEditKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What becomes of an agent who can no longer stand where it stands.
enum ThrongOccupied
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // It is put on the nearest free tile.
  THRONG_OCCUPIED_EVICT = 0,
  // The call is refused.
  THRONG_OCCUPIED_REFUSE = 1,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ThrongOccupied ThrongOccupied;
#else
typedef uint32_t ThrongOccupied;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What bars the step from a tile to its neighbour.
enum ThrongFenceKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The step back is open.
  THRONG_FENCE_ONE_WAY = 0,
  // The step back is barred too, and so is sight.
  THRONG_FENCE_THIN_WALL = 1,
  // The step back is barred too, and sight is not.
  THRONG_FENCE_WINDOW = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ThrongFenceKind ThrongFenceKind;
#else
typedef uint32_t ThrongFenceKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How a class treats a terrain.
enum ThrongFootingKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // It walks there, and a step takes `cost` times as long.
  THRONG_FOOTING_COST = 0,
  // It keeps off.
  THRONG_FOOTING_IMPASSABLE = 1,
  // It routes through as if a tile were `cost` steps, and reports contact until the game opens it.
  THRONG_FOOTING_BREACH = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ThrongFootingKind ThrongFootingKind;
#else
typedef uint32_t ThrongFootingKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What to do if a tile is not free.
enum ThrongPlacement
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Refuse the call.
  THRONG_PLACEMENT_EXACT = 0,
  // Take the nearest free tile, never through a wall.
  THRONG_PLACEMENT_NEAREST = 1,
  // Take no tile. This is for new agents only.
  THRONG_PLACEMENT_PARKED = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ThrongPlacement ThrongPlacement;
#else
typedef uint32_t ThrongPlacement;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a goal is measured from.
enum ThrongGoalKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // There is no goal.
  THRONG_GOAL_NONE = 0,
  // `tile`.
  THRONG_GOAL_TILE = 1,
  // The box from `tile` to `corner`, both included.
  THRONG_GOAL_RECT = 2,
  // The tiles given to `throng_add_goal` or `throng_set_goal`. No other call takes this kind.
  THRONG_GOAL_SET = 3,
  // The agent `id`, wherever it goes.
  THRONG_GOAL_AGENT = 4,
  // The shared goal `id`, which has its own range and manner.
  THRONG_GOAL_SHARED = 5,
  // Whichever enemy of the team `id` is nearest by walking. As for an agent, the range must be at least 1.
  THRONG_GOAL_NEAREST_ENEMY = 6,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ThrongGoalKind ThrongGoalKind;
#else
typedef uint32_t ThrongGoalKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What an agent is doing.
enum ThrongStatus
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // It has no goal, and makes way.
  THRONG_STATUS_IDLE = 0,
  // It is on its way, or waits for its turn or its route.
  THRONG_STATUS_MOVING = 1,
  // Agents that will not move, or marks, bar every way.
  THRONG_STATUS_BLOCKED = 2,
  // It is on its goal, or has settled around a full one.
  THRONG_STATUS_ARRIVED = 3,
  // The terrain allows no way.
  THRONG_STATUS_UNREACHABLE = 4,
  // It neither moves nor makes way.
  THRONG_STATUS_HOLDING = 5,
  // It keeps its goal, and stands like an idle agent.
  THRONG_STATUS_PAUSED = 6,
  // It is off the board.
  THRONG_STATUS_PARKED = 7,
  // It has stopped to fight, or waits for room to. It keeps its goal, and goes on afterwards.
  THRONG_STATUS_ENGAGED = 8,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ThrongStatus ThrongStatus;
#else
typedef uint32_t ThrongStatus;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What an agent is to do.
enum ThrongOrderKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Go to `goal`, and forget any waypoints.
  THRONG_ORDER_GO = 0,
  // Go to `goal` after all that it has been given.
  THRONG_ORDER_QUEUE = 1,
  // Forget the goal, and make way.
  THRONG_ORDER_STOP = 2,
  // Neither move nor make way.
  THRONG_ORDER_HOLD = 3,
  // Stand like an idle agent, and keep the goal and the waypoints.
  THRONG_ORDER_PAUSE = 4,
  // Go on after a pause.
  THRONG_ORDER_RESUME = 5,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ThrongOrderKind ThrongOrderKind;
#else
typedef uint32_t ThrongOrderKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How fast the members of a group walk.
enum ThrongGroupSpeed
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Each at its own speed.
  THRONG_GROUP_SPEED_OWN = 0,
  // Each as fast as the slowest.
  THRONG_GROUP_SPEED_MATCHED = 1,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ThrongGroupSpeed ThrongGroupSpeed;
#else
typedef uint32_t ThrongGroupSpeed;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A part of the state, with causes before their usual effects.
enum ThrongPart
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The options, the tick, the classes and the teams.
  THRONG_PART_SETTINGS = 0,
  // Terrain, doors, links and dangers.
  THRONG_PART_WORLD = 1,
  THRONG_PART_GOALS = 2,
  THRONG_PART_PRICES = 3,
  THRONG_PART_ROUTES = 4,
  THRONG_PART_AGENTS = 5,
  THRONG_PART_ENTITIES = 6,
  THRONG_PART_COLUMNS = 7,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ThrongPart ThrongPart;
#else
typedef uint32_t ThrongPart;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What has happened to an agent. Each is a bit, so that they make masks.
enum ThrongEventKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // It stepped from `from` to `to`.
  THRONG_EVENT_MOVED = 1,
  // It could no longer stand on `from`, and was put on `to`.
  THRONG_EVENT_EVICTED = 2,
  // It reached its goal or a waypoint, and stands on `to`.
  THRONG_EVENT_ARRIVED = 4,
  // It became blocked.
  THRONG_EVENT_BLOCKED = 8,
  // It was blocked for `give_up_ticks`.
  THRONG_EVENT_GAVE_UP = 16,
  // Its goal became unreachable.
  THRONG_EVENT_UNREACHABLE = 32,
  // It has a way again.
  THRONG_EVENT_RESUMED = 64,
  // It is stopped by the agent `other`, or if that is `THRONG_NO_ID`, by the tile `to`.
  THRONG_EVENT_CONTACT = 128,
  // It has the enemy `other` in range, and fights that one until its next such event.
  THRONG_EVENT_ENGAGED = 256,
  // It has no opponent any more.
  THRONG_EVENT_DISENGAGED = 512,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ThrongEventKind ThrongEventKind;
#else
typedef uint32_t ThrongEventKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What an item of a delta says. A delta has them in this order, each kind by agent or by tile.
enum ThrongChangeKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The last delta does not lead here, as after a restore. Read everything anew.
  THRONG_CHANGE_RESET = 0,
  // The agent is new, and on `to`.
  THRONG_CHANGE_SPAWNED = 1,
  // The agent is new, and parked.
  THRONG_CHANGE_SPAWNED_PARKED = 2,
  THRONG_CHANGE_DESPAWNED = 3,
  THRONG_CHANGE_PARKED = 4,
  // The agent came back to the board on `to`.
  THRONG_CHANGE_PLACED = 5,
  // A command took the agent from `from` to `to`.
  THRONG_CHANGE_TELEPORTED = 6,
  // The agent stepped from `from` to `to`.
  THRONG_CHANGE_MOVED = 7,
  // The agent is new, or got another goal, team or `status`.
  THRONG_CHANGE_STATUS = 8,
  // An edit changed the tile `to`.
  THRONG_CHANGE_TILE = 9,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ThrongChangeKind ThrongChangeKind;
#else
typedef uint32_t ThrongChangeKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Whom a column or a query is about.
enum ThrongAmong
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  THRONG_AMONG_AGENTS = 0,
  THRONG_AMONG_ENTITIES = 1,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ThrongAmong ThrongAmong;
#else
typedef uint32_t ThrongAmong;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a query finds, and in which order. Ties go by id.
enum ThrongQueryKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Those within `radius` of `from`, by id.
  THRONG_QUERY_WITHIN = 0,
  // Those who touch the box between `from` and `to`, by id.
  THRONG_QUERY_INSIDE = 1,
  // All, by their distance from `from`.
  THRONG_QUERY_NEAREST = 2,
  // Those within `radius` of `from`, by their distance.
  THRONG_QUERY_NEAREST_WITHIN = 3,
  // Those on the way from `from` to `to`, as they are met. Walls stop nothing.
  THRONG_QUERY_ALONG = 4,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ThrongQueryKind ThrongQueryKind;
#else
typedef uint32_t ThrongQueryKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A sort of command, by what a game might let a player do. Each is a bit, so that they make masks.
enum ThrongCommandKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Orders, for one agent or a group.
  THRONG_COMMAND_ORDERS = 1,
  // Spawning and despawning agents.
  THRONG_COMMAND_SPAWNING = 2,
  // Teleporting, parking and placing agents.
  THRONG_COMMAND_PLACING = 4,
  // An agent's keys, team, speed or priority.
  THRONG_COMMAND_PROPERTIES = 8,
  // Shared goals, which redirect all who follow them.
  THRONG_COMMAND_GOALS = 16,
  // Edits of the world.
  THRONG_COMMAND_EDITS = 32,
  // Classes, pushing, hostility, prices and the route budget.
  THRONG_COMMAND_SETTINGS = 64,
  // Entities and their tiers.
  THRONG_COMMAND_ENTITIES = 128,
  // A game's columns.
  THRONG_COMMAND_COLUMNS = 256,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ThrongCommandKind ThrongCommandKind;
#else
typedef uint32_t ThrongCommandKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How a recording ends. It holds every whole tick before that.
enum ThrongReplayEnd
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  THRONG_REPLAY_END_COMPLETE = 0,
  // As after a crash.
  THRONG_REPLAY_END_CUT_SHORT = 1,
  THRONG_REPLAY_END_DAMAGED = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ThrongReplayEnd ThrongReplayEnd;
#else
typedef uint32_t ThrongReplayEnd;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Why the kernels run on the CPU.
enum ThrongFaultKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Nothing has gone wrong.
  THRONG_FAULT_NONE = 0,
  THRONG_FAULT_NO_ADAPTER = 1,
  THRONG_FAULT_SMALL_LIMITS = 2,
  THRONG_FAULT_WRONG_ANSWER = 3,
  THRONG_FAULT_VALIDATION = 4,
  THRONG_FAULT_OUT_OF_MEMORY = 5,
  THRONG_FAULT_DEVICE_LOST = 6,
  THRONG_FAULT_TIMEOUT = 7,
  THRONG_FAULT_DRIVER = 8,
  THRONG_FAULT_ABORTED = 9,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ThrongFaultKind ThrongFaultKind;
#else
typedef uint32_t ThrongFaultKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The shape that a group takes. Any but the first is held on the march, at the speed of the slowest member.
enum ThrongFormation
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // As compact as the terrain allows at the destination, and in no order on the way.
  THRONG_FORMATION_PACK = 0,
  // The shape that the group has now. With a facing, it turns from the way that its members face.
  THRONG_FORMATION_KEEP = 1,
  // One rank.
  THRONG_FORMATION_LINE = 2,
  // As many ranks as files.
  THRONG_FORMATION_BOX = 3,
  // One member in front, and each rank one longer than the last.
  THRONG_FORMATION_WEDGE = 4,
  // The first of the slots given to `throng_order_group`.
  THRONG_FORMATION_SLOTS = 5,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ThrongFormation ThrongFormation;
#else
typedef uint32_t ThrongFormation;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Which regions make one area.
enum ThrongAreaKeys
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Those of one room. A doorway is a room of its own.
  THRONG_AREA_KEYS_ROOMS = 0,
  // The same, without doorways and without rooms that reach the world's edge.
  THRONG_AREA_KEYS_ENCLOSED_ROOMS = 1,
  // Those of one paint, other than 0.
  THRONG_AREA_KEYS_PAINT = 2,
  // Those that the game gives one key, other than 0.
  THRONG_AREA_KEYS_GIVEN = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ThrongAreaKeys ThrongAreaKeys;
#else
typedef uint32_t ThrongAreaKeys;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How requesters are paired with candidates.
enum ThrongAssignment
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // As many as can be of the highest priority, then of the next, and then the least total score. At most 2^25 pairs.
  THRONG_ASSIGNMENT_EXACT = 0,
  // Higher priorities choose first, and then lower indices. Each takes the lowest score that has room.
  THRONG_ASSIGNMENT_GREEDY = 1,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ThrongAssignment ThrongAssignment;
#else
typedef uint32_t ThrongAssignment;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What to do to an entity, unless it no longer exists.
enum ThrongWriteKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Set or add its position, `tile`.
  THRONG_WRITE_POSITION = 0,
  // Set or add its `status`.
  THRONG_WRITE_STATUS = 1,
  // Set, add or remove its goal, as `throng_seam_goal` says.
  THRONG_WRITE_GOAL = 2,
  // Add the mark of the parked.
  THRONG_WRITE_PARK = 3,
  // Remove that mark.
  THRONG_WRITE_UNPARK = 4,
  // Link it with `agent`, and remove its new agent.
  THRONG_WRITE_LINK = 5,
  // Remove all of these components.
  THRONG_WRITE_UNLINK = 6,
  THRONG_WRITE_DESTROY = 7,
  // Remove its new agent and its link, and leave it the rest.
  THRONG_WRITE_REFUSE = 8,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ThrongWriteKind ThrongWriteKind;
#else
typedef uint32_t ThrongWriteKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A place in fixed point. Multiples of `THRONG_ONE` are the middles of tiles.
typedef struct ThrongPoint {
  int64_t x;
  int64_t y;
  int64_t z;
} ThrongPoint;

// The settings of a new simulation. Zero is the default of each.
typedef struct ThrongOptions {
  // `sizeof(ThrongOptions)`.
  uint32_t struct_size;
  uint32_t width;
  uint32_t height;
  // By default 1.
  uint32_t layers;
  // Seeds the choices among equally good steps.
  uint64_t seed;
  // 4, or by default 8.
  uint32_t moves;
  // The version of the rules, by default the latest.
  uint32_t rules;
  ThrongPricing pricing;
  ThrongSwaps swaps;
  ThrongBackend backend;
  // As for `throng_set_threads`.
  uint32_t threads;
  // As for `throng_mute_events`.
  uint32_t muted_events;
  // The work of a tick on keeping routes fresh, in floods of a chunk. By default 128.
  uint32_t route_budget;
  // The most bytes in routes. By default 512 MiB.
  uint64_t route_memory;
  // A blocked agent gives up after so many ticks. By default it waits for ever.
  uint16_t give_up_ticks;
  // The terrain of a world without a map.
  uint8_t fill;
  // As for `throng_set_deltas`.
  uint8_t has_deltas;
  uint32_t reserved;
  // The side of the entities' cells, in fixed point. By default cells of 32 tiles cover the world.
  int64_t cell_size;
  // With a `cell_size`, entities are from here up to but not including `grid_high`.
  struct ThrongPoint grid_low;
  struct ThrongPoint grid_high;
} ThrongOptions;

// A simulation. A replay can stand in for one wherever no state is changed.
typedef uint64_t ThrongSim;

// A simulation, which carries a command out; or a packet, which stores it and leaves the call's outputs as they are.
typedef uint64_t ThrongTarget;

// A column, a row and a layer.
typedef struct ThrongTile {
  int32_t x;
  int32_t y;
  int32_t z;
} ThrongTile;

// One change to the terrain.
typedef struct ThrongEdit {
  ThrongEditKind kind;
  struct ThrongTile tile;
  struct ThrongTile to;
  uint32_t key;
  int16_t value;
  uint8_t team;
  uint8_t reserved;
} ThrongEdit;

// A tile as it is now.
typedef struct ThrongGround {
  uint8_t terrain;
  uint8_t cost;
  uint8_t has_door;
  uint8_t is_opaque;
  uint8_t is_marked;
  uint8_t paint;
  uint16_t reserved;
  // The key of its door.
  uint32_t key;
  // The published prices, heading east, south, west and north.
  uint8_t prices[4];
} ThrongGround;

// A step that a fence bars.
typedef struct ThrongFence {
  ThrongFenceKind kind;
  struct ThrongTile from;
  struct ThrongTile to;
} ThrongFence;

// A movement class.
typedef struct ThrongClass {
  // `sizeof(ThrongClass)`.
  uint32_t struct_size;
  // The side of the body, up to 4. By default 1.
  uint8_t size;
  // It passes through agents and marks, and they through it.
  uint8_t is_non_colliding;
  uint16_t reserved;
} ThrongClass;

// An exception to "floors cost 1, and walls are closed".
typedef struct ThrongFooting {
  ThrongFootingKind kind;
  uint8_t terrain;
  uint8_t cost;
  uint16_t reserved;
} ThrongFooting;

// Where an agent wants to be.
typedef struct ThrongGoal {
  ThrongGoalKind kind;
  struct ThrongTile tile;
  struct ThrongTile corner;
  uint32_t id;
  // It is reached at so many tiles or less, in a straight line.
  uint8_t range;
  // It is reached anywhere beyond the range instead.
  uint8_t flees;
  // While it is unreachable, the agent walks as near as it can.
  uint8_t approaches;
  uint8_t reserved;
} ThrongGoal;

// So many tiles in so many ticks, and at most one a tick. Two zeros are full speed.
typedef struct ThrongSpeed {
  uint32_t tiles;
  uint32_t ticks;
} ThrongSpeed;

// An agent that is to be spawned.
typedef struct ThrongAgent {
  struct ThrongTile tile;
  ThrongPlacement placement;
  // Where it goes first.
  struct ThrongGoal goal;
  struct ThrongSpeed speed;
  uint16_t class_id;
  uint8_t team;
  // Who goes first in a contest.
  uint8_t priority;
  // Up to four. `throng_set_keys` gives more.
  uint32_t key_count;
  uint32_t keys[4];
  uint32_t reserved[2];
} ThrongAgent;

// An agent as it is now.
typedef struct ThrongAgentState {
  // The tile that it holds, which it does from the start of a step there. Zero while it is parked.
  struct ThrongTile tile;
  ThrongStatus status;
  // Its present goal. A shared one is spelled out.
  struct ThrongGoal goal;
  float tiles_per_tick;
  uint16_t class_id;
  uint8_t team;
  // The side of its body. Zero while it is parked.
  uint8_t size;
  uint8_t priority;
  uint8_t reserved[7];
} ThrongAgentState;

// An order for one agent.
typedef struct ThrongOrder {
  uint32_t agent;
  ThrongOrderKind kind;
  struct ThrongGoal goal;
} ThrongOrder;

// A simulation in figures.
typedef struct ThrongInfo {
  // `sizeof(ThrongInfo)`, which the caller sets.
  uint32_t struct_size;
  uint32_t width;
  uint32_t height;
  uint32_t layers;
  // How many ticks have run.
  uint64_t tick;
  // How many calls of `throng_edit` have changed something.
  uint64_t revision;
  // Steps and evictions so far.
  uint64_t move_count;
  uint64_t arrival_count;
  // Parked ones included.
  uint32_t agent_count;
  uint32_t entity_count;
  // 4 or 8.
  uint32_t moves;
  uint32_t rules;
  // Nobody moved in the last tick, and nobody is going to until the next command.
  uint32_t is_at_rest;
  uint32_t reserved;
} ThrongInfo;

// Something that has happened to an agent.
typedef struct ThrongEvent {
  ThrongEventKind kind;
  uint32_t agent;
  uint32_t other;
  struct ThrongTile from;
  struct ThrongTile to;
  // Of an arrival: a flag for whether `to` is on the goal or within its range. If not, it has only settled nearby.
  uint32_t in_range;
} ThrongEvent;

// An agent on the board.
typedef struct ThrongPosition {
  uint32_t agent;
  struct ThrongTile tile;
  ThrongStatus status;
} ThrongPosition;

// Where to draw an agent, in tiles, and the unit vector of its last step.
typedef struct ThrongPose {
  float x;
  float y;
  float z;
  float heading_x;
  float heading_y;
} ThrongPose;

// An agent between two tiles, without smoothing. At rest the pose is its tile. A tile's middle is at whole numbers, so
// the centre of its body is `(size - 1) / 2` further along x and y.
typedef struct ThrongSprite {
  uint32_t agent;
  struct ThrongPose pose;
  ThrongStatus status;
  uint8_t team;
  uint8_t size;
  uint16_t reserved;
} ThrongSprite;

// An item of a delta.
typedef struct ThrongChange {
  ThrongChangeKind kind;
  uint32_t agent;
  ThrongStatus status;
  struct ThrongTile from;
  struct ThrongTile to;
} ThrongChange;

// Turns agents' steps into straight lines and curves, for drawing. It changes no result.
typedef uint64_t ThrongSmoother;

// Where to draw the centre of a body. A tile's middle is at whole numbers, and `z` is the layer.
typedef struct ThrongSmoothPose {
  float x;
  float y;
  float z;
  // In tiles a tick.
  float velocity_x;
  float velocity_y;
  // In radians, from minus pi to pi. It is 0 along x, and half of pi along y.
  float facing;
  // It stands exactly on its tile. That depends on when frames were drawn, so it must decide no command in lockstep.
  uint32_t is_at_rest;
} ThrongSmoothPose;

// All that drawing an agent smoothly needs.
typedef struct ThrongSmoothSprite {
  uint32_t agent;
  struct ThrongSmoothPose pose;
  ThrongStatus status;
  uint8_t team;
  uint8_t size;
  uint16_t reserved;
} ThrongSmoothSprite;

// For whom a way is sought, and how. Agents are never in the way.
typedef struct ThrongWalker {
  // `sizeof(ThrongWalker)`.
  uint32_t struct_size;
  uint16_t class_id;
  // The published congestion prices count too.
  uint8_t is_priced;
  // `throng_find_path` and `throng_find_waypoints` may give a way that is a few percent longer, and quicker to find.
  uint8_t is_fast;
  const uint32_t *keys;
  uint32_t key_count;
  uint32_t reserved;
} ThrongWalker;

// A tile on which a way begins, turns or ends.
typedef struct ThrongWaypoint {
  struct ThrongTile tile;
  // A link leads here from the waypoint before, and not a straight line.
  uint8_t is_by_link;
  uint8_t reserved[3];
} ThrongWaypoint;

// A tile, and the cost of a cheapest way to it.
typedef struct ThrongReachedTile {
  // In straight steps on ground of cost 1.
  double distance;
  struct ThrongTile tile;
  uint32_t reserved;
} ThrongReachedTile;

// A point or a box that queries can find, such as a projectile. The game moves it, and it is in nobody's way.
typedef struct ThrongEntity {
  // Its centre, which must be in the grid.
  struct ThrongPoint position;
  struct ThrongPoint half_extents;
  // A bit for each of the game's categories that it is in.
  uint16_t categories;
  uint8_t team;
  uint8_t reserved;
  uint32_t also_reserved;
} ThrongEntity;

// Whom a query may find. All zeros is every agent on the board.
typedef struct ThrongFilter {
  ThrongAmong among;
  // Unless it is 0, only those whose categories have one of these bits.
  uint16_t categories;
  uint16_t reserved;
  // Team t is left out if bit t % 32 of word t / 32 is set.
  uint32_t excluded_teams[8];
} ThrongFilter;

// A spatial query, in fixed point.
typedef struct ThrongQuery {
  ThrongQueryKind kind;
  // Unless it is 0, only so many of the first are kept.
  uint32_t limit;
  struct ThrongPoint from;
  struct ThrongPoint to;
  int64_t radius;
} ThrongQuery;

// Somebody who was found.
typedef struct ThrongHit {
  // The index of the query, or the id of the centre.
  uint32_t key;
  uint32_t id;
} ThrongHit;

// Commands as bytes. Give it to any call that takes a `ThrongTarget`.
typedef uint64_t ThrongPacket;

// A command in bytes, before it is carried out.
typedef struct ThrongInspected {
  // How many bytes it takes.
  uint32_t size;
  ThrongCommandKind kind;
} ThrongInspected;

// What became of a command in bytes.
typedef struct ThrongApplied {
  // How many bytes it took, even if it was refused. Zero if they were no command.
  uint32_t size;
  // The first class, goal, agent or entity that it made, or `THRONG_NO_ID`. The others' ids follow without gaps.
  uint32_t first_id;
  uint32_t id_count;
} ThrongApplied;

// The whole state at one moment.
typedef uint64_t ThrongSnapshot;

// A recording that is being played. To read its world, give it to a call in place of a simulation.
typedef uint64_t ThrongReplay;

// What a replay holds.
typedef struct ThrongReplayInfo {
  // `sizeof(ThrongReplayInfo)`, which the caller sets.
  uint32_t struct_size;
  ThrongReplayEnd end;
  uint64_t first_tick;
  uint64_t last_tick;
} ThrongReplayInfo;

// Where two replays part.
typedef struct ThrongDesync {
  // The first tick after which they differ.
  uint64_t tick;
  // Bit `1 << part` for each `ThrongPart` that differs then. Zero if they never do.
  uint32_t parts;
  // The lowest agent that differs, or `THRONG_NO_ID`.
  uint32_t agent;
} ThrongDesync;

// Where a simulation runs now.
typedef struct ThrongMachine {
  // `sizeof(ThrongMachine)`, which the caller sets.
  uint32_t struct_size;
  // The CPU or the GPU.
  ThrongBackend backend;
  uint32_t threads;
  // The GPU is emulated.
  uint32_t is_software;
  // The GPU's name, if one is in use.
  char adapter[256];
} ThrongMachine;

// A fault of the GPU.
typedef struct ThrongFault {
  ThrongFaultKind kind;
  char message[252];
} ThrongFault;

// How an agent treats enemies. Distances are in tiles, in a straight line, and at most 32. Damage is the game's.
typedef struct ThrongAttack {
  // It turns aside for an enemy that is this near. With 0 it keeps to its way.
  uint8_t radius;
  // It stops when an enemy is this near. Zero is 1, which is beside it.
  uint8_t range;
  // An enemy is in range only if it is also in sight.
  uint8_t needs_sight;
  uint8_t reserved;
} ThrongAttack;

// An order for one agent to fight, until it is told to go, patrol, stop or hold.
typedef struct ThrongAttackOrder {
  uint32_t agent;
  // Where it goes meanwhile, forgetting any waypoints. With `THRONG_GOAL_NONE` it keeps the orders that it has.
  struct ThrongGoal goal;
  struct ThrongAttack attack;
} ThrongAttackOrder;

// An agent, and the enemy that it has in range and fights.
typedef struct ThrongEngagement {
  uint32_t agent;
  uint32_t opponent;
} ThrongEngagement;

// An order for a whole group.
typedef struct ThrongGroupOrder {
  // `sizeof(ThrongGroupOrder)`, which the caller sets.
  uint32_t struct_size;
  struct ThrongTile to;
  ThrongFormation formation;
  // Which way is forward, as an offset of any length. Two zeros are the way to the destination.
  int32_t facing_x;
  int32_t facing_y;
  // How fast the members walk when they hold no formation.
  ThrongGroupSpeed speed;
  // The tiles from one slot to the next. Zero is 1. It grows if the largest body would not fit.
  uint8_t spacing;
  // Each member first goes to its present goal and waypoints.
  uint8_t is_queued;
  // It is an attack-move, with `attack`.
  uint8_t attacks;
  uint8_t reserved;
  struct ThrongAttack attack;
} ThrongGroupOrder;

// A place in a formation, so many spacings forward and to the right of the destination.
typedef struct ThrongSlot {
  int16_t forward;
  int16_t right;
} ThrongSlot;

// An agent that took a group order, and the place that it was dealt.
typedef struct ThrongMember {
  uint32_t agent;
  struct ThrongTile place;
} ThrongMember;

// Some tiles: how many, the lowest by row and column, and the box around them with both corners included.
typedef struct ThrongExtent {
  uint64_t tile_count;
  struct ThrongTile first_tile;
  struct ThrongTile low;
  struct ThrongTile high;
  uint32_t reserved;
} ThrongExtent;

// Connected tiles in one chunk of 32 by 32. It ends at walls, doors, fences and changes of paint.
typedef struct ThrongRegion {
  struct ThrongExtent extent;
  // A key for its room, which stays while the room's first tile does.
  uint64_t room;
  uint8_t paint;
  uint8_t is_door;
  // Its room is no doorway, and does not reach the world's edge.
  uint8_t is_enclosed;
  uint8_t reserved[5];
} ThrongRegion;

// Groups the regions of a floor plan into areas: rooms, districts or stockpiles. It changes no result.
typedef uint64_t ThrongAreas;

// The regions with one key. Ids count from 1, in the order of keys.
typedef struct ThrongArea {
  struct ThrongExtent extent;
  uint64_t key;
  uint32_t id;
  uint32_t region_count;
} ThrongArea;

// Two areas that touch or are linked.
typedef struct ThrongBorder {
  uint32_t area;
  uint32_t other;
  // The pairs of their regions that touch.
  uint32_t portal_count;
  uint32_t link_count;
} ThrongBorder;

// A part of the world that an edit would part from a larger one.
typedef struct ThrongCutOff {
  struct ThrongExtent extent;
  uint32_t loses_way_in;
  uint32_t loses_way_out;
} ThrongCutOff;

// Links the entities of any ECS with agents. Such an entity is 64 bits that are only tested for equality.
typedef uint64_t ThrongSeam;

// Those components of an entity that the game may change. One that was destroyed has only zeros after its name.
typedef struct ThrongComponents {
  uint64_t entity;
  // New agents get their ids in the order of their ranks, and then of their placements, tiles, properties and goals.
  uint64_t rank;
  // It asks for `new_agent`.
  uint8_t has_new_agent;
  // Its agent is `link`. Taking that away despawns the agent, and adding it adopts one that has no entity.
  uint8_t has_link;
  // The agent is off the board. It comes back on the free tile nearest to the one that it left.
  uint8_t is_parked;
  uint8_t reserved;
  uint32_t link;
  // Changing it gives an order, and taking it away stops the agent.
  struct ThrongGoal goal;
  struct ThrongAgent new_agent;
} ThrongComponents;

// What waits for `throng_seam_take_writes`.
typedef struct ThrongPending {
  // How many agents need a new entity.
  uint32_t entity_count;
  uint32_t write_count;
} ThrongPending;

// A change that the seam asks of the ECS.
typedef struct ThrongWrite {
  uint64_t entity;
  ThrongWriteKind kind;
  uint32_t agent;
  ThrongStatus status;
  struct ThrongTile tile;
} ThrongWrite;

// An event of an entity's agent.
typedef struct ThrongSeamEvent {
  uint64_t entity;
  struct ThrongEvent what;
} ThrongSeamEvent;

// A change to components that was refused and undone.
typedef struct ThrongRefusal {
  uint64_t entity;
  ThrongResult code;
  char message[244];
} ThrongRefusal;

// Where to draw the middle of an entity's body. A tile's middle is at whole numbers.
typedef struct ThrongSeamPose {
  uint64_t entity;
  struct ThrongPose pose;
  uint32_t reserved;
} ThrongSeamPose;

// The same, smoothed.
typedef struct ThrongSeamSmoothPose {
  uint64_t entity;
  struct ThrongSmoothPose pose;
  uint32_t reserved;
} ThrongSeamSmoothPose;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The version of the library's interface, which must be at least `THRONG_ABI_VERSION`.
uint32_t throng_abi_version(void);

// The library's release, such as "1.0.0".
const char *throng_version(void);

// The message of this thread's last failure, in UTF-8. It is never null, and lasts until the thread's next failure.
const char *throng_last_error(void);

// Destroys what a handle of any kind names. The handle is never given out again. Once all
// are destroyed, no thread of the library runs, and it may be unloaded.
ThrongResult throng_destroy(uint64_t handle);

// Makes a world of the options' size, all of one terrain.
ThrongResult throng_create(const struct ThrongOptions *options, ThrongSim *sim);

// Makes a world of one layer from lines of letters: `.` is floor and `#` a wall. The options' size is ignored.
ThrongResult throng_create_from_ascii(const struct ThrongOptions *options, const char *text, ThrongSim *sim);

// Makes a world of the options' size from a terrain for each tile, row by row and layer by layer. There is a cost from
// 1 to 255 for each too, or none at all.
ThrongResult throng_create_from_tiles(const struct ThrongOptions *options,
                                      const uint8_t *terrains,
                                      uint32_t terrain_count,
                                      const uint8_t *costs,
                                      uint32_t cost_count,
                                      ThrongSim *sim);

// Makes all of these edits, in turn, or none. Queries see them at once.
ThrongResult throng_edit(ThrongTarget target, const struct ThrongEdit *edits, uint32_t count, ThrongOccupied occupied);

// Reads each of these tiles.
ThrongResult throng_get_ground(ThrongSim sim,
                               const struct ThrongTile *tiles,
                               uint32_t count,
                               struct ThrongGround *grounds);

// Lists the steps that fences bar from the tiles of the box with these two corners.
ThrongResult throng_list_fences(ThrongSim sim,
                                struct ThrongTile corner,
                                struct ThrongTile opposite,
                                struct ThrongFence *fences,
                                uint32_t capacity,
                                uint32_t *count);

// Changes how routes react to crowds. Under another policy than before, all prices start again from zero.
ThrongResult throng_set_pricing(ThrongTarget target, ThrongPricing pricing);

// Changes the cap on a tick's routing work, which `ThrongOptions` has as `route_budget`. It must be at least 1.
ThrongResult throng_set_route_budget(ThrongTarget target, uint32_t chunks_per_tick);

// Counts so many more agents as having waited a tick on each tile, for units that the game moves by itself.
ThrongResult throng_add_congestion(ThrongTarget target,
                                   const struct ThrongTile *tiles,
                                   const uint32_t *waits,
                                   uint32_t count);

// Adds a movement class. Class 0 is always there: one tile large, and without exceptions.
ThrongResult throng_add_class(ThrongTarget target,
                              const struct ThrongClass *body,
                              const struct ThrongFooting *footings,
                              uint32_t footing_count,
                              uint16_t *id);

// Adds all of these agents or none. Ids count from 0, and are never reused.
ThrongResult throng_spawn(ThrongTarget target, const struct ThrongAgent *agents, uint32_t count, uint32_t *ids);

// Removes all of these agents or none. Their tiles are free at once.
ThrongResult throng_despawn(ThrongTarget target, const uint32_t *agents, uint32_t count);

// Moves an agent at once. It keeps its orders.
ThrongResult throng_teleport(ThrongTarget target, uint32_t agent, struct ThrongTile to, ThrongPlacement placement);

// Takes an agent off the board. It keeps its id and its orders.
ThrongResult throng_park(ThrongTarget target, uint32_t agent);

// Puts a parked agent back.
ThrongResult throng_place(ThrongTarget target, uint32_t agent, struct ThrongTile at, ThrongPlacement placement);

// Replaces an agent's keys. If it stands in a door that it can then not open, it is evicted.
ThrongResult throng_set_keys(ThrongTarget target, uint32_t agent, const uint32_t *keys, uint32_t count);

// Moves an agent to another team.
ThrongResult throng_set_team(ThrongTarget target, uint32_t agent, uint8_t team);

// Sets an agent's speed, from its next step on.
ThrongResult throng_set_speed(ThrongTarget target, uint32_t agent, struct ThrongSpeed speed);

// Sets who goes first in a contest. A level is worth 256 ticks of waiting.
ThrongResult throng_set_priority(ThrongTarget target, uint32_t agent, uint8_t priority);

// Says whether the team `pushed` makes way for the team `pusher`. At first only a team's own agents do.
ThrongResult throng_set_pushing(ThrongTarget target, uint8_t pusher, uint8_t pushed, uint8_t may_push);

// Lists the ids of all agents, parked ones included, in order.
ThrongResult throng_list_agents(ThrongSim sim, uint32_t *ids, uint32_t capacity, uint32_t *count);

// Reads each of these agents.
ThrongResult throng_get_agents(ThrongSim sim, const uint32_t *agents, uint32_t count, struct ThrongAgentState *states);

// Lists an agent's keys, in order.
ThrongResult throng_list_keys(ThrongSim sim, uint32_t agent, uint32_t *keys, uint32_t capacity, uint32_t *count);

// Tells whose body covers each of these tiles, or `THRONG_NO_ID`.
ThrongResult throng_get_occupants(ThrongSim sim, const struct ThrongTile *tiles, uint32_t count, uint32_t *agents);

// Gives all of these orders, in turn, or none.
ThrongResult throng_order(ThrongTarget target, const struct ThrongOrder *orders, uint32_t count);

// Makes an agent visit these goals in turn, for ever.
ThrongResult throng_patrol(ThrongTarget target, uint32_t agent, const struct ThrongGoal *goals, uint32_t count);

// Sends each member to a place of its own around `to`, and tells the places.
ThrongResult throng_move_group(ThrongTarget target,
                               const uint32_t *members,
                               uint32_t count,
                               struct ThrongTile to,
                               ThrongGroupSpeed speed,
                               struct ThrongTile *places);

// Adds a goal that can be changed later, for any number of agents to follow. The tiles are for `THRONG_GOAL_SET`.
ThrongResult throng_add_goal(ThrongTarget target,
                             const struct ThrongGoal *goal,
                             const struct ThrongTile *tiles,
                             uint32_t tile_count,
                             uint32_t *id);

// Changes a shared goal, which redirects all who follow it.
ThrongResult throng_set_goal(ThrongTarget target,
                             uint32_t id,
                             const struct ThrongGoal *goal,
                             const struct ThrongTile *tiles,
                             uint32_t tile_count);

// Gives up a shared goal's id. Those who follow it keep it as it last was.
ThrongResult throng_remove_goal(ThrongTarget target, uint32_t id);

// Runs one tick. Each agent takes at most one step.
ThrongResult throng_step(ThrongSim sim);

// Reads the size, the tick and the counts.
ThrongResult throng_get_info(ThrongSim sim, struct ThrongInfo *info);

// A hash of the whole state. It is the same on every machine, backend and thread count.
ThrongResult throng_state_hash(ThrongSim sim, uint64_t *hash);

// The hash of one part, for finding out why two simulations differ.
ThrongResult throng_part_hash(ThrongSim sim, ThrongPart part, uint64_t *hash);

// Lists the events of the last tick, and of the commands just before it, by agent.
ThrongResult throng_list_events(ThrongSim sim, struct ThrongEvent *events, uint32_t capacity, uint32_t *count);

// Leaves out the events whose kinds are bits of `mask`, and no others. A large crowd is quicker without its moves.
ThrongResult throng_mute_events(ThrongSim sim, uint32_t mask);

// Lists every agent on the board, in no particular order.
ThrongResult throng_list_positions(ThrongSim sim, struct ThrongPosition *positions, uint32_t capacity, uint32_t *count);

// The same for drawing, when the fraction `alpha` of the time to the next tick has passed.
ThrongResult throng_list_sprites(ThrongSim sim,
                                 float alpha,
                                 struct ThrongSprite *sprites,
                                 uint32_t capacity,
                                 uint32_t *count);

// Chooses whether each tick yields a delta. The choice affects no result, but a seam needs them to stay on.
ThrongResult throng_set_deltas(ThrongSim sim, uint8_t are_wanted);

// Lists all that the last tick and the commands before it changed. Deltas must be on.
ThrongResult throng_list_delta(ThrongSim sim, struct ThrongChange *changes, uint32_t capacity, uint32_t *count);

// Makes a smoother. Keep it from frame to frame, through loads and rollbacks too.
ThrongResult throng_smoother_create(ThrongSmoother *smoother);

// Limits how fast a class's facing turns, to a rate above 0. Without a limit, a turn takes one step.
ThrongResult throng_smoother_set_turn_rate(ThrongSmoother smoother, uint16_t class_id, float radians_per_tick);

// Lists all agents on the board, in no particular order, for the moment when the fraction `alpha` of the time to the
// next tick has passed. Call it once for each frame.
ThrongResult throng_smoother_list_sprites(ThrongSmoother smoother,
                                          ThrongSim sim,
                                          float alpha,
                                          struct ThrongSmoothSprite *sprites,
                                          uint32_t capacity,
                                          uint32_t *count);

// Lists the tiles of a cheapest way, both ends included, or none if there is no way.
ThrongResult throng_find_path(ThrongSim sim,
                              const struct ThrongWalker *walker,
                              struct ThrongTile from,
                              struct ThrongTile to,
                              struct ThrongTile *tiles,
                              uint32_t capacity,
                              uint32_t *count);

// Lists that way as straight legs at any angle, along which the whole body can slide. None if there is no way.
ThrongResult throng_find_waypoints(ThrongSim sim,
                                   const struct ThrongWalker *walker,
                                   struct ThrongTile from,
                                   struct ThrongTile to,
                                   struct ThrongWaypoint *waypoints,
                                   uint32_t capacity,
                                   uint32_t *count);

// Lists every tile to which a way from `from` costs at most `steps`, nearest first.
ThrongResult throng_find_tiles_within(ThrongSim sim,
                                      const struct ThrongWalker *walker,
                                      struct ThrongTile from,
                                      double steps,
                                      struct ThrongReachedTile *tiles,
                                      uint32_t capacity,
                                      uint32_t *count);

// Lists for each tile of the box with these two corners, by layer, row and column, the cost of a cheapest way to the
// nearest goal. It is infinity where that is more than `steps`, which may be infinity too. Ways may leave the box.
ThrongResult throng_get_distance_map(ThrongSim sim,
                                     const struct ThrongWalker *walker,
                                     const struct ThrongTile *goals,
                                     uint32_t goal_count,
                                     double steps,
                                     struct ThrongTile corner,
                                     struct ThrongTile opposite,
                                     double *distances,
                                     uint32_t capacity,
                                     uint32_t *count);

// The cost of a cheapest way to each goal, from one search: in straight steps on ground of cost 1, or infinity.
ThrongResult throng_get_distances(ThrongSim sim,
                                  const struct ThrongWalker *walker,
                                  struct ThrongTile from,
                                  const struct ThrongTile *goals,
                                  uint32_t count,
                                  double *distances);

// Tells whether any way leads to each goal. It makes no search.
ThrongResult throng_get_reachable(ThrongSim sim,
                                  const struct ThrongWalker *walker,
                                  struct ThrongTile from,
                                  const struct ThrongTile *goals,
                                  uint32_t count,
                                  uint8_t *answers);

// The index of the goal that is cheapest to reach, or `THRONG_NO_ID`. Of equally near ones it is the first.
ThrongResult throng_find_nearest_goal(ThrongSim sim,
                                      const struct ThrongWalker *walker,
                                      struct ThrongTile from,
                                      const struct ThrongTile *goals,
                                      uint32_t count,
                                      uint32_t *index);

// Tells for each of these tiles whether no opaque one and no thin wall lies between it and `from`.
ThrongResult throng_get_sight(ThrongSim sim,
                              struct ThrongTile from,
                              const struct ThrongTile *tiles,
                              uint32_t count,
                              uint8_t *answers);

// Adds all of these entities or none. Ids count from 0, and are never reused.
ThrongResult throng_spawn_entities(ThrongTarget target,
                                   const struct ThrongEntity *entities,
                                   uint32_t count,
                                   uint32_t *ids);

// Removes all of these entities or none.
ThrongResult throng_despawn_entities(ThrongTarget target, const uint32_t *ids, uint32_t count);

// Moves all of these entities or none.
ThrongResult throng_move_entities(ThrongTarget target,
                                  const uint32_t *ids,
                                  const struct ThrongPoint *positions,
                                  uint32_t count);

// Changes anything about an entity but its id and its columns.
ThrongResult throng_replace_entity(ThrongTarget target, uint32_t id, const struct ThrongEntity *entity);

// Reads each of these entities.
ThrongResult throng_get_entities(ThrongSim sim, const uint32_t *ids, uint32_t count, struct ThrongEntity *entities);

// Gives every agent or every entity a value of 1 to 256 bytes, which is hashed, saved and rolled back. Zero the
// padding of a struct, or peers will differ.
ThrongResult throng_add_column(ThrongTarget target,
                               ThrongAmong among,
                               const char *name,
                               const void *initial,
                               uint32_t size,
                               uint64_t *column);

// The id that such a column has in any simulation, as one that was loaded.
ThrongResult throng_column_id(ThrongAmong among, const char *name, uint32_t size, uint64_t *column);

// Sets the values of all of these ids or none. `size` is the bytes of all the values together.
ThrongResult throng_write_column(ThrongTarget target,
                                 uint64_t column,
                                 const uint32_t *ids,
                                 uint32_t id_count,
                                 const void *values,
                                 uint32_t size);

// Lists the bytes of the values of these ids.
ThrongResult throng_read_column(ThrongSim sim,
                                uint64_t column,
                                const uint32_t *ids,
                                uint32_t id_count,
                                void *values,
                                uint32_t capacity,
                                uint32_t *count);

// Answers queries in parallel, and lists the hits of one after another.
ThrongResult throng_find(ThrongSim sim,
                         const struct ThrongFilter *filter,
                         const struct ThrongQuery *queries,
                         uint32_t query_count,
                         struct ThrongHit *hits,
                         uint32_t capacity,
                         uint32_t *count);

// Lists those in a camera's view, by id. The matrix is 16 numbers, column by column: its projection times its view,
// in tiles, with depths from 0 to 1.
ThrongResult throng_find_in_view(ThrongSim sim,
                                 const struct ThrongFilter *filter,
                                 const double *matrix,
                                 uint32_t *ids,
                                 uint32_t capacity,
                                 uint32_t *count);

// Finds the first on a ray, or `THRONG_NO_ID`, and where the ray meets it or ends.
ThrongResult throng_cast(ThrongSim sim,
                         const struct ThrongFilter *filter,
                         struct ThrongPoint from,
                         struct ThrongPoint to,
                         uint32_t *id,
                         struct ThrongPoint *at);

// Lists the targets within `radius` of each centre, by centre and then by id. It is by far the quickest way to make
// many queries. With `are_enemies`, each centre finds all teams but its own, in place of the targets' filter.
ThrongResult throng_find_neighbours(ThrongSim sim,
                                    const struct ThrongFilter *centres,
                                    const struct ThrongFilter *targets,
                                    int64_t radius,
                                    uint8_t are_enemies,
                                    struct ThrongHit *hits,
                                    uint32_t capacity,
                                    uint32_t *count);

// Makes an empty packet.
ThrongResult throng_packet_create(ThrongPacket *packet);

// Lists a packet's bytes, and empties it. Every later release reads them.
ThrongResult throng_packet_take(ThrongPacket packet, uint8_t *bytes, uint32_t capacity, uint32_t *count);

// Reads the first command in these bytes, which may come from anyone, and lists the agents that it names in order to
// change them. One that is only followed or attacked is none of them. `inspected` is set even if the list is too long.
ThrongResult throng_inspect(const uint8_t *bytes,
                            uint32_t size,
                            struct ThrongInspected *inspected,
                            uint32_t *agents,
                            uint32_t capacity,
                            uint32_t *count);

// Carries out the first command in these bytes, which may come from anyone. A refused one is refused on every peer.
ThrongResult throng_apply(ThrongSim sim, const uint8_t *bytes, uint32_t size, struct ThrongApplied *applied);

// Copies the state.
ThrongResult throng_snapshot(ThrongSim sim, ThrongSnapshot *snapshot);

// The same into an old snapshot, whose memory is used again and whose payload is emptied. It suits every tick.
ThrongResult throng_snapshot_into(ThrongSim sim, ThrongSnapshot snapshot);

// Takes on the state of a snapshot, of this simulation or any other. Ids, the tick and a recording go back with it.
ThrongResult throng_restore(ThrongSim sim, ThrongSnapshot snapshot);

// Makes a simulation that goes on from a snapshot, on the CPU and the shared threads until others are chosen.
ThrongResult throng_create_from_snapshot(ThrongSnapshot snapshot, ThrongSim *sim);

// Writes a file beside `path` and renames it, so that a crash never costs the save that was there.
ThrongResult throng_snapshot_save(ThrongSnapshot snapshot, const char *path);

// Reads a file.
ThrongResult throng_snapshot_load(const char *path, ThrongSnapshot *snapshot);

// Lists the bytes that a file would have. A call with too little room costs as much as one with enough.
ThrongResult throng_snapshot_to_bytes(ThrongSnapshot snapshot, uint8_t *bytes, uint32_t capacity, uint32_t *count);

// Reads such bytes, which may come from anyone.
ThrongResult throng_snapshot_from_bytes(const uint8_t *bytes, uint32_t size, ThrongSnapshot *snapshot);

// Makes a snapshot go on under the latest rules. The world, agents, orders, entities, columns and payload are kept.
// The game then plays differently than it would have, so all peers must upgrade the same snapshot.
ThrongResult throng_snapshot_upgrade(ThrongSnapshot snapshot);

// Replaces the game's own bytes, which are saved with the state and mean nothing to it.
ThrongResult throng_snapshot_set_payload(ThrongSnapshot snapshot, const uint8_t *bytes, uint32_t size);

// Lists the game's own bytes.
ThrongResult throng_snapshot_payload(ThrongSnapshot snapshot, uint8_t *bytes, uint32_t capacity, uint32_t *count);

// Starts a replay: a snapshot now, and then every command and each tick's hashes. Key frames make seeking quicker:
// one in 1,000 ticks is usual, and 0 is none. The payload is the game's own.
ThrongResult throng_record(ThrongSim sim,
                           const char *path,
                           uint64_t key_frame_ticks,
                           const uint8_t *payload,
                           uint32_t payload_size);

// Fails if the recording has broken off, as on a full disk. The simulation goes on regardless.
ThrongResult throng_check_recording(ThrongSim sim);

// Finishes the recording, if there is one, and waits until it is on the disk. `throng_destroy` does so too, and tells
// of no error.
ThrongResult throng_stop_recording(ThrongSim sim);

// Opens a file at its first tick.
ThrongResult throng_replay_open(const char *path, ThrongReplay *replay);

// The same from a file's bytes, which are copied.
ThrongResult throng_replay_from_bytes(const uint8_t *bytes, uint32_t size, ThrongReplay *replay);

// Reads which ticks a replay holds.
ThrongResult throng_replay_info(ThrongReplay replay, struct ThrongReplayInfo *info);

// Lists the bytes that were given to `throng_record`.
ThrongResult throng_replay_payload(ThrongReplay replay, uint8_t *bytes, uint32_t capacity, uint32_t *count);

// Gives the next tick's commands, runs it, and checks its hashes. After the last tick, `has_stepped` is 0.
ThrongResult throng_replay_step(ThrongReplay replay, uint8_t *has_stepped);

// Goes to the moment just after a tick, from the nearest key frame if that is quicker.
ThrongResult throng_replay_seek(ThrongReplay replay, uint64_t tick);

// Plays from the first tick to the end, and checks every tick and key frame.
ThrongResult throng_replay_verify(ThrongReplay replay);

// Compares the ticks that two replays both hold, and plays both to the first that differs.
ThrongResult throng_replay_diff(ThrongReplay one, ThrongReplay other, struct ThrongDesync *desync);

// Chooses the threads: 0 for a pool that simulations share, with one for each core; 1 for the caller alone; or up to
// 1,024 for a pool of its own.
ThrongResult throng_set_threads(ThrongSim sim, uint32_t count);

// Chooses where the kernels run. `THRONG_BACKEND_GPU` is refused if there is no GPU.
ThrongResult throng_set_backend(ThrongSim sim, ThrongBackend backend);

// Reads the threads and the backend.
ThrongResult throng_get_machine(ThrongSim sim, struct ThrongMachine *machine);

// Tells once why the kernels have fallen back to the CPU, or why `THRONG_BACKEND_AUTO` took no GPU.
ThrongResult throng_take_gpu_fault(ThrongSim sim, struct ThrongFault *fault);

// Makes the GPU fail now, to test a game. It is refused if no GPU is in use.
ThrongResult throng_inject_gpu_fault(ThrongSim sim, ThrongFaultKind kind);

// Gives all of these orders, in turn, or none.
ThrongResult throng_attack(ThrongTarget target, const struct ThrongAttackOrder *orders, uint32_t count);

// Says whether agents of `team` attack those of `other`, which is another team. At first they attack all but their own.
ThrongResult throng_set_hostility(ThrongTarget target, uint8_t team, uint8_t other, uint8_t is_hostile);

// Tells whether agents of `team` attack those of `other`.
ThrongResult throng_get_hostility(ThrongSim sim, uint8_t team, uint8_t other, uint8_t *is_hostile);

// Tells which enemy each of these agents has in range and fights, or `THRONG_NO_ID`.
ThrongResult throng_get_opponents(ThrongSim sim, const uint32_t *agents, uint32_t count, uint32_t *opponents);

// Lists each agent that has an opponent, in the order of ids.
ThrongResult throng_list_engagements(ThrongSim sim,
                                     struct ThrongEngagement *engagements,
                                     uint32_t capacity,
                                     uint32_t *count);

// Sends a group somewhere in a formation. The slots are for `THRONG_FORMATION_SLOTS`.
//
// Members that are despawned or parked are passed over, and so are repeats. `placed` must have room for `count`, and
// gets the others in the order of ids.
ThrongResult throng_order_group(ThrongTarget target,
                                const uint32_t *members,
                                uint32_t count,
                                const struct ThrongGroupOrder *order,
                                const struct ThrongSlot *slots,
                                uint32_t slot_count,
                                struct ThrongMember *placed,
                                uint32_t *placed_count);

// Lists the regions of the floor plan: those of class 0, with every door passable.
ThrongResult throng_list_regions(ThrongSim sim, struct ThrongRegion *regions, uint32_t capacity, uint32_t *count);

// Makes an index, which is stale until it is rebuilt.
ThrongResult throng_areas_create(ThrongAreas *areas);

// Finds the areas anew. Only `THRONG_AREA_KEYS_GIVEN` reads `keys`: one for each region of `throng_list_regions`.
ThrongResult throng_areas_rebuild(ThrongAreas areas,
                                  ThrongSim sim,
                                  ThrongAreaKeys by,
                                  const uint64_t *keys,
                                  uint32_t key_count);

// Lists the areas in the order of ids. This and the next two calls return `THRONG_ERROR_STALE` once terrain, a door, a
// link, a fence or paint has changed.
ThrongResult throng_areas_list(ThrongAreas areas,
                               ThrongSim sim,
                               struct ThrongArea *items,
                               uint32_t capacity,
                               uint32_t *count);

// Lists each pair of areas that touch or are linked.
ThrongResult throng_areas_list_borders(ThrongAreas areas,
                                       ThrongSim sim,
                                       struct ThrongBorder *borders,
                                       uint32_t capacity,
                                       uint32_t *count);

// Tells the id of each of these tiles' area, or 0.
ThrongResult throng_areas_get_ids(ThrongAreas areas,
                                  ThrongSim sim,
                                  const struct ThrongTile *tiles,
                                  uint32_t count,
                                  uint32_t *ids);

// Tries edits on a copy, and lists the parts of the world that they would cut off for a walker, largest first.
ThrongResult throng_find_cut_offs(ThrongSim sim,
                                  const struct ThrongWalker *walker,
                                  const struct ThrongEdit *edits,
                                  uint32_t edit_count,
                                  struct ThrongCutOff *parts,
                                  uint32_t capacity,
                                  uint32_t *count);

// Tells for each requester the index of its candidate, or `THRONG_NO_ID`. It needs no simulation.
//
// A candidate takes as many as its capacity. `scores` has a row for each requester, with a score for each candidate. Lower
// is better.
ThrongResult throng_assign(ThrongAssignment method,
                           const uint32_t *priorities,
                           uint32_t requester_count,
                           const uint32_t *capacities,
                           uint32_t candidate_count,
                           const int64_t *scores,
                           uint32_t *choices);

// Makes a seam without links. It turns on the deltas of the simulation that it is used with.
ThrongResult throng_seam_create(ThrongSeam *seam);

// Gives the commands that changes to components stand for. Call it before each tick, and then take the writes.
//
// `changes` has each entity that was changed or destroyed since the seam was last told, in any order. More do no harm.
ThrongResult throng_seam_submit(ThrongSeam seam,
                                ThrongSim sim,
                                const struct ThrongComponents *changes,
                                uint32_t count,
                                struct ThrongPending *pending);

// Brings the entities in line with the simulation. Call it after each tick and each restore, and then take the writes.
//
// `changes` is as for `throng_seam_submit`. They are only noted, and the state stays as it is.
ThrongResult throng_seam_write_back(ThrongSeam seam,
                                    ThrongSim sim,
                                    const struct ThrongComponents *changes,
                                    uint32_t count,
                                    struct ThrongPending *pending);

// Takes as many new, empty entities as are pending, and lists the writes, to be carried out in order. While any wait,
// the seam refuses all other calls.
ThrongResult throng_seam_take_writes(ThrongSeam seam,
                                     const uint64_t *entities,
                                     uint32_t entity_count,
                                     struct ThrongWrite *writes,
                                     uint32_t capacity,
                                     uint32_t *count);

// The goal that `THRONG_WRITE_GOAL` gives an entity. If its kind is `THRONG_GOAL_NONE`, remove the component.
ThrongResult throng_seam_goal(ThrongSeam seam, uint64_t entity, struct ThrongGoal *goal);

// An agent's entity, or `THRONG_NO_ENTITY`.
ThrongResult throng_seam_entity(ThrongSeam seam, uint32_t agent, uint64_t *entity);

// After a write-back, lists the events that no earlier one did. Steps are not among them.
ThrongResult throng_seam_list_events(ThrongSeam seam,
                                     struct ThrongSeamEvent *events,
                                     uint32_t capacity,
                                     uint32_t *count);

// The same for refusals. One holds up no other change.
ThrongResult throng_seam_list_refusals(ThrongSeam seam,
                                       struct ThrongRefusal *refusals,
                                       uint32_t capacity,
                                       uint32_t *count);

// Lists the entities that are not yet drawn where they stand, in no particular order. Call it for each frame. After
// too small a buffer, the next call lists all on the board, and the count allows for that.
ThrongResult throng_seam_list_poses(ThrongSeam seam,
                                    ThrongSim sim,
                                    float alpha,
                                    struct ThrongSeamPose *poses,
                                    uint32_t capacity,
                                    uint32_t *count);

// The same for the entities whose smooth poses may have changed. An entity's last, until it moves again, is at rest.
ThrongResult throng_seam_list_smooth_poses(ThrongSeam seam,
                                           ThrongSim sim,
                                           float alpha,
                                           struct ThrongSeamSmoothPose *poses,
                                           uint32_t capacity,
                                           uint32_t *count);

// As `throng_smoother_set_turn_rate`, for the seam's smooth poses.
ThrongResult throng_seam_set_turn_rate(ThrongSeam seam, uint16_t class_id, float radians_per_tick);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* THRONG_H */
