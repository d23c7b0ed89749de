// Keeps the entities of an EnTT registry in step with a throng simulation. C++17, over throng.h. MIT or Apache-2.0.
//
// The rules are all in the library's seam. This only tells it which entities changed, and carries out its writes.

#ifndef THRONG_ENTT_HPP
#define THRONG_ENTT_HPP

#include <entt/entity/registry.hpp>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "throng.h"

namespace throng {

/// A call that the library refused.
class Error : public std::runtime_error {
public:
  explicit Error(ThrongResult code) : std::runtime_error(throng_last_error()), code(code) {}
  ThrongResult code;
};

/// Throws unless a call was done.
inline void check(ThrongResult result) {
  if (result != THRONG_OK) throw Error(result);
}

/// Fills `items` by a call that takes a buffer, its capacity and a count, and makes room as needed.
template <class Item, class Call> void list(std::vector<Item> &items, Call call) {
  uint32_t count = 0;
  items.resize(items.capacity());
  ThrongResult result;
  while ((result = call(items.data(), static_cast<uint32_t>(items.size()), &count)) == THRONG_ERROR_TOO_SMALL) {
    items.resize(count);
  }
  items.resize(result == THRONG_OK ? count : 0);
  check(result);
}

/// Owns a simulation, a snapshot, a replay, a packet or a seam, and converts to its handle.
class Handle {
public:
  /// Calls a function that makes one: `Handle sim{throng_create, &options};`.
  template <class... Parameters, class... Arguments>
  explicit Handle(ThrongResult (*make)(Parameters...), Arguments... arguments) {
    check(make(arguments..., &handle));
  }
  Handle(Handle &&other) noexcept { std::swap(handle, other.handle); }
  Handle &operator=(Handle &&other) noexcept { return std::swap(handle, other.handle), *this; }
  ~Handle() {
    if (handle != 0) throng_destroy(handle);
  }
  operator uint64_t() const { return handle; }

private:
  uint64_t handle = 0;
};

/// A goal within `range` tiles of a tile.
inline ThrongGoal goal_at(ThrongTile tile, uint8_t range = 0) {
  ThrongGoal goal{};
  goal.kind = THRONG_GOAL_TILE;
  goal.tile = tile;
  goal.range = range;
  return goal;
}

/// An idle agent of class 0 and team 0.
inline ThrongAgent agent_at(ThrongTile tile, ThrongPlacement placement = THRONG_PLACEMENT_EXACT) {
  ThrongAgent agent{};
  agent.tile = tile;
  agent.placement = placement;
  return agent;
}

/// Asks for an agent. The bridge puts an `AgentLink` in its place.
struct NewAgent {
  ThrongAgent agent;
};
/// New agents get their ids in the order of this.
struct Rank {
  uint64_t value;
};
/// The entity's agent. Removing it despawns the agent, and adding it adopts one.
struct AgentLink {
  uint32_t id;
};
/// Where the agent is going. Removing it stops the agent, and the bridge removes it on arrival.
struct AgentGoal {
  ThrongGoal goal;
};
/// Takes the agent off the board.
struct Parked {};
/// What the agent is doing. The bridge keeps it.
struct AgentStatus {
  ThrongStatus status;
};
/// Where the agent stands. The bridge keeps it.
struct TilePosition {
  ThrongTile tile;
};

/// How a game's own position is written. Specialise it for a type that holds more than the tile.
template <class Position> struct PositionTraits {
  static Position from_tile(ThrongTile tile) { return Position{tile}; }
  static void set_tile(Position &position, ThrongTile tile) { position = from_tile(tile); }
};

/// Links the entities of one registry with the agents of a simulation. The registry must outlive it.
///
/// Signals find the game's changes, so use `emplace`, `replace`, `patch` and the like. A goal may also be written in
/// place, or swapped.
template <class Position = TilePosition, class Registry = entt::registry> class Bridge {
public:
  using Entity = typename Registry::entity_type;

  struct Event {
    Entity entity;
    ThrongEvent what;
  };
  struct Refusal {
    Entity entity;
    ThrongResult code;
    std::string message;
  };
  /// What has happened since the last write-back. Steps are not among the events.
  struct Report {
    std::vector<Event> events;
    std::vector<Refusal> refusals;
  };

  explicit Bridge(Registry &registry) : registry(registry), seam(throng_seam_create) {
    watch<NewAgent>(), watch<Rank>(), watch<AgentLink>(), watch<AgentGoal>(), watch<Parked>();
  }
  Bridge(const Bridge &) = delete;
  Bridge &operator=(const Bridge &) = delete;

  /// Submits, runs one tick and writes back. Like those, it adds and removes components: call it outside any view's
  /// loop.
  Report step(ThrongSim sim) {
    submit(sim);
    check(throng_step(sim));
    return write_back(sim);
  }

  /// Turns the changes to components into commands. A malformed component throws, and all changes then wait.
  void submit(ThrongSim sim) { exchange(throng_seam_submit, sim); }

  /// Brings the entities in line with the simulation. Call it after a restore. Calling it twice does no harm.
  Report write_back(ThrongSim sim) {
    exchange(throng_seam_write_back, sim);
    list(events, [this](auto... buffer) { return throng_seam_list_events(seam, buffer...); });
    list(refusals, [this](auto... buffer) { return throng_seam_list_refusals(seam, buffer...); });
    Report report;
    for (const auto &event : events) report.events.push_back({from_bits(event.entity), event.what});
    for (const auto &it : refusals) report.refusals.push_back({from_bits(it.entity), it.code, it.message});
    return report;
  }

  /// Calls `draw(entity, pose)` for each entity whose smooth pose may have changed. Call it once for each frame.
  template <class Draw> void smooth_poses(ThrongSim sim, float alpha, Draw draw) {
    list(smoothed, [&](auto... buffer) { return throng_seam_list_smooth_poses(seam, sim, alpha, buffer...); });
    for (const auto &it : smoothed) {
      if (registry.valid(from_bits(it.entity))) draw(from_bits(it.entity), it.pose);
    }
  }

  /// Limits how fast a class turns in `smooth_poses`.
  void set_turn_rate(uint16_t class_id, float radians_per_tick) {
    check(throng_seam_set_turn_rate(seam, class_id, radians_per_tick));
  }

  /// Calls `draw(entity, pose)` for each entity that is not yet drawn where it stands, without smoothing.
  template <class Draw> void poses(ThrongSim sim, float alpha, Draw draw) {
    list(gliding, [&](auto... buffer) { return throng_seam_list_poses(seam, sim, alpha, buffer...); });
    for (const auto &it : gliding) {
      if (registry.valid(from_bits(it.entity))) draw(from_bits(it.entity), it.pose);
    }
  }

  /// An agent's entity, or `entt::null`.
  Entity entity(uint32_t agent) const {
    uint64_t bits = 0;
    check(throng_seam_entity(seam, agent, &bits));
    return bits == THRONG_NO_ENTITY ? Entity{entt::null} : from_bits(bits);
  }

  /// The entity whose agent covers a tile, or `entt::null`.
  Entity entity_at(ThrongSim sim, ThrongTile tile) const {
    uint32_t agent = 0;
    check(throng_get_occupants(sim, &tile, 1, &agent));
    return entity(agent);
  }

private:
  static Entity from_bits(uint64_t bits) { return static_cast<Entity>(bits); }

  template <class Component> void watch() {
    connections.emplace_back(registry.template on_construct<Component>().template connect<&Bridge::note>(*this));
    connections.emplace_back(registry.template on_update<Component>().template connect<&Bridge::note>(*this));
    connections.emplace_back(registry.template on_destroy<Component>().template connect<&Bridge::note>(*this));
    for (Entity entity : registry.template view<Component>()) changed.push_back(entity);
  }

  void note(Registry &, Entity entity) { changed.push_back(entity); }

  // A write through a reference raises no signal, so each goal is compared with a copy from the last look.
  void note_overwritten_goals() {
    const auto &goals = registry.template storage<AgentGoal>();
    goal_copies.resize(goals.size(), {entt::null, {}});
    auto copy = goal_copies.begin();
    // In the order of storage, where a new goal moves no other.
    for (const auto [entity, it] : goals.reach()) {
      if (copy->first != entity || std::memcmp(&copy->second, &it.goal, sizeof it.goal) != 0) {
        *copy = {entity, it.goal};
        changed.push_back(entity);
      }
      ++copy;
    }
  }

  ThrongComponents read(Entity entity) const {
    ThrongComponents components{};
    components.entity = entt::to_integral(entity);
    if (!registry.valid(entity)) return components;
    auto [fresh, rank, link, goal] = registry.template try_get<NewAgent, Rank, AgentLink, AgentGoal>(entity);
    if (fresh) components.has_new_agent = 1, components.new_agent = fresh->agent;
    if (rank) components.rank = rank->value;
    if (link) components.has_link = 1, components.link = link->id;
    if (goal) components.goal = goal->goal;
    components.is_parked = registry.template all_of<Parked>(entity);
    return components;
  }

  template <class Call> void exchange(Call call, ThrongSim sim) {
    note_overwritten_goals();
    std::sort(changed.begin(), changed.end());
    changed.erase(std::unique(changed.begin(), changed.end()), changed.end());
    changes.clear();
    for (Entity entity : changed) changes.push_back(read(entity));
    ThrongPending pending{};
    check(call(seam, sim, changes.data(), static_cast<uint32_t>(changes.size()), &pending));
    changed.clear();

    std::vector<uint64_t> fresh(pending.entity_count);
    for (uint64_t &bits : fresh) bits = entt::to_integral(registry.create());
    writes.resize(std::max<size_t>(writes.size(), pending.write_count));
    uint32_t count = 0;
    check(
        throng_seam_take_writes(seam, fresh.data(), pending.entity_count, writes.data(), pending.write_count, &count));
    for (uint32_t index = 0; index < count; index++) carry_out(writes[index]);
  }

  void carry_out(const ThrongWrite &write) {
    const Entity entity = from_bits(write.entity);
    if (!registry.valid(entity)) return;
    switch (write.kind) {
    case THRONG_WRITE_POSITION: set_position(entity, write.tile); break;
    case THRONG_WRITE_STATUS: registry.template emplace_or_replace<AgentStatus>(entity, write.status); break;
    case THRONG_WRITE_GOAL: set_goal(entity); break;
    case THRONG_WRITE_PARK: registry.template emplace_or_replace<Parked>(entity); break;
    case THRONG_WRITE_UNPARK: registry.template remove<Parked>(entity); break;
    case THRONG_WRITE_LINK:
      registry.template remove<NewAgent>(entity);
      registry.template emplace_or_replace<AgentLink>(entity, write.agent);
      break;
    case THRONG_WRITE_UNLINK:
      registry.template remove<NewAgent, AgentLink, AgentGoal, Parked, AgentStatus, Position>(entity);
      break;
    case THRONG_WRITE_REFUSE: registry.template remove<NewAgent, AgentLink>(entity); break;
    case THRONG_WRITE_DESTROY: registry.destroy(entity); break;
    }
  }

  void set_position(Entity entity, ThrongTile tile) {
    if (positions.contains(entity)) {
      positions.patch(entity, [tile](Position &position) { PositionTraits<Position>::set_tile(position, tile); });
    } else {
      positions.emplace(entity, PositionTraits<Position>::from_tile(tile));
    }
  }

  void set_goal(Entity entity) {
    ThrongGoal goal{};
    check(throng_seam_goal(seam, entt::to_integral(entity), &goal));
    if (goal.kind == THRONG_GOAL_NONE) {
      registry.template remove<AgentGoal>(entity);
    } else {
      registry.template emplace_or_replace<AgentGoal>(entity, goal);
    }
  }

  Registry &registry;
  typename Registry::template storage_for_type<Position> &positions = registry.template storage<Position>();
  Handle seam;
  std::vector<Entity> changed;
  std::vector<std::pair<Entity, ThrongGoal>> goal_copies;
  std::vector<entt::scoped_connection> connections;

  // Kept for their memory.
  std::vector<ThrongComponents> changes;
  std::vector<ThrongWrite> writes;
  std::vector<ThrongSeamEvent> events;
  std::vector<ThrongRefusal> refusals;
  std::vector<ThrongSeamPose> gliding;
  std::vector<ThrongSeamSmoothPose> smoothed;
};

} // namespace throng

#endif
