// Tests the life of an entity in EnTT. Then plays the script in order and in two shuffled orders, and prints the
// endings.

#include <functional>
#include <map>
#include <random>

#include "script.h"
#include "throng_entt.hpp"

using namespace throng;
using entt::entity;

namespace {

struct Game {
  ThrongSim sim = field(16, 16, 0);
  entt::registry world;
  Bridge<> bridge{world};

  ~Game() { OK(throng_destroy(sim)); }
  auto step() { return bridge.step(sim); }
  auto write_back() { return bridge.write_back(sim); }
  entity spawn(ThrongAgent agent) {
    const entity made = world.create();
    world.emplace<NewAgent>(made, agent);
    return made;
  }
  entity spawn(int x, int y) { return spawn(agent_at({x, y, 0})); }
  uint32_t spawn_directly(int x, int y) {
    const ThrongAgent agent = agent_at({x, y, 0});
    uint32_t id = 0;
    OK(throng_spawn(sim, &agent, 1, &id));
    return id;
  }
  void send(entity who, int x, int y) { world.emplace_or_replace<AgentGoal>(who, goal_at({x, y, 0})); }
  bool stands(entity who, int x, int y) { return is_at(world.get<TilePosition>(who).tile, x, y); }
  bool heads_for(entity who, int x, int y) { return is_at(world.get<AgentGoal>(who).goal.tile, x, y); }
  size_t linked() { return world.view<AgentLink>().size(); }
};

void an_arrival_is_delivered_once_and_clears_its_goal(Game &game) {
  const entity scout = game.spawn(0, 0);
  game.send(scout, 3, 0);
  for (int tick = 1; tick <= 6; tick++) {
    const auto events = game.step().events;
    EXPECT(events.size() == (tick == 3 ? 1u : 0u));
    EXPECT(tick != 3 || (events[0].entity == scout && events[0].what.kind == THRONG_EVENT_ARRIVED));
    const uint64_t hash = hash_of(game.sim);
    EXPECT(game.write_back().events.empty() && hash_of(game.sim) == hash);
    EXPECT(game.stands(scout, std::min(tick, 3), 0) && game.world.all_of<AgentGoal>(scout) == (tick < 3));
  }
  EXPECT(game.world.get<AgentStatus>(scout).status == THRONG_STATUS_ARRIVED);
  EXPECT(game.bridge.entity_at(game.sim, {3, 0, 0}) == scout &&
         game.bridge.entity_at(game.sim, {0, 0, 0}) == entt::null);
}

void destroying_an_entity_frees_its_tile_for_the_same_tick(Game &game) {
  const entity old = game.spawn(4, 4);
  game.step();
  game.world.destroy(old);
  const entity heir = game.spawn(4, 4), fleeting = game.spawn(5, 5);
  game.write_back();
  game.world.destroy(fleeting);
  EXPECT(game.step().refusals.empty() && game.linked() == 1 && game.bridge.entity_at(game.sim, {4, 4, 0}) == heir);
  EXPECT(game.spawn_directly(5, 5) == 2);
}

void removing_the_link_despawns_the_agent_and_keeps_the_entity(Game &game) {
  const entity corpse = game.spawn(0, 0);
  game.send(corpse, 9, 0);
  game.step();
  game.world.remove<AgentLink>(corpse);
  game.step();
  EXPECT(game.world.valid(corpse) && game.world.orphan(corpse) && game.bridge.entity(0) == entt::null);
}

void a_refusal_holds_up_nobody_and_is_undone(Game &game) {
  const entity first = game.spawn(0, 0), lost = game.spawn(99, 0);
  game.send(first, 0, 9);
  auto refusals = game.step().refusals;
  EXPECT(refusals.size() == 1 && refusals[0].entity == lost && refusals[0].code == THRONG_ERROR_OUT_OF_BOUNDS);
  EXPECT(refusals[0].message.find("outside the world") != std::string::npos && game.world.orphan(lost));
  game.send(first, -1, 0);
  EXPECT(game.step().refusals.size() == 1 && game.heads_for(first, 0, 9) && game.step().refusals.empty());
}

void a_malformed_component_throws_and_loses_nothing(Game &game) {
  const entity sound = game.spawn(0, 0), odd = game.spawn(agent_at({1, 0, 0}, static_cast<ThrongPlacement>(77)));
  try {
    game.step();
    EXPECT(false);
  } catch (const Error &error) {
    EXPECT(error.code == THRONG_ERROR_INVALID && std::string(error.what()) == "entity 1: 77 is no ThrongPlacement");
  }
  game.world.destroy(odd);
  game.step();
  EXPECT(game.stands(sound, 0, 0));
}

void ranks_decide_between_equal_newcomers(Game &game) {
  for (uint64_t rank : {2u, 0u, 3u, 1u})
    game.world.emplace<Rank>(game.spawn(agent_at({8, 8, 0}, THRONG_PLACEMENT_NEAREST)), rank);
  game.step();
  EXPECT(game.linked() == 4);
  game.world.view<Rank, AgentLink>().each([](Rank rank, AgentLink link) { EXPECT(rank.value == link.id); });
}

void direct_calls_show_and_do_not_echo(Game &game) {
  const uint32_t guard = game.spawn_directly(0, 0);
  const ThrongGoal posts[] = {goal_at({2, 0, 0}), goal_at({0, 0, 0})};
  OK(throng_patrol(game.sim, guard, posts, 2));
  game.write_back();
  const entity made = game.bridge.entity(guard);
  for (auto [x, post] : {std::pair{1, 2}, {2, 0}, {1, 0}, {0, 2}, {1, 2}, {2, 0}}) {
    game.step();
    EXPECT(game.stands(made, x, 0) && game.heads_for(made, post, 0));
  }
  OK(throng_despawn(game.sim, &guard, 1));
  game.write_back();
  EXPECT(!game.world.valid(made));
}

void a_group_moves_as_it_would_without_entities(Game &game) {
  Game plain;
  for (Game *it : {&game, &plain}) {
    const uint32_t members[] = {it->spawn_directly(0, 0), it->spawn_directly(1, 0), it->spawn_directly(0, 1)};
    ThrongTile places[3];
    OK(throng_move_group(it->sim, members, 3, {12, 12, 0}, THRONG_GROUP_SPEED_MATCHED, places));
  }
  for (int tick = 0; tick < 25; tick++) {
    game.step(), run(plain.sim, 1);
    EXPECT(hash_of(game.sim) == hash_of(plain.sim));
  }
}

void a_formation_fights_as_it_would_without_entities(Game &game) {
  const ThrongSim plain = field(16, 16, 0);
  ThrongAgent agents[] = {agent_at({0, 1, 0}), agent_at({0, 3, 0}), agent_at({9, 5, 0})};
  agents[2].team = 1;
  ThrongGroupOrder order{};
  order.struct_size = sizeof order, order.formation = THRONG_FORMATION_LINE, order.to = {14, 2, 0};
  order.attacks = 1, order.attack.radius = 6;
  uint32_t ids[3], count = 0;
  ThrongMember members[2];
  for (ThrongSim sim : {plain, game.sim}) {
    OK(throng_spawn(sim, agents, 3, ids));
    OK(throng_order_group(sim, ids, 2, &order, nullptr, 0, members, &count));
  }
  std::map<ThrongEventKind, int> events;
  const auto play = [&] {
    for (int tick = 0; tick < 30; tick++) {
      for (const auto &event : game.step().events) events[event.what.kind]++;
      run(plain, 1);
      EXPECT(hash_of(game.sim) == hash_of(plain));
    }
  };
  play();
  const entity knight = game.bridge.entity(0);
  EXPECT(game.world.get<AgentStatus>(knight).status == THRONG_STATUS_ENGAGED && game.world.all_of<AgentGoal>(knight));
  game.world.destroy(game.bridge.entity(2));
  OK(throng_despawn(plain, &ids[2], 1));
  play();
  EXPECT(events[THRONG_EVENT_ENGAGED] == 2 && events[THRONG_EVENT_DISENGAGED] == 2);
  EXPECT(game.world.get<AgentStatus>(knight).status == THRONG_STATUS_ARRIVED);
  OK(throng_destroy(plain));
}

void an_event_finds_an_entity_that_is_made_with_it(Game &game) {
  game.step();
  const ThrongOrder order{game.spawn_directly(0, 0), THRONG_ORDER_GO, goal_at({1, 0, 0})};
  OK(throng_order(game.sim, &order, 1));
  run(game.sim, 1);
  const auto events = game.step().events;
  EXPECT(events.size() == 1 && game.stands(events[0].entity, 1, 0));
}

void an_agent_is_adopted_by_one_entity(Game &game) {
  const entity owner = game.world.create(), rival = game.world.create();
  game.world.emplace<AgentLink>(owner, game.spawn_directly(3, 0));
  game.step();
  game.world.emplace<AgentLink>(rival, 0u);
  EXPECT(game.step().refusals.at(0).entity == rival && game.linked() == 1 && game.stands(owner, 3, 0));
}

void a_rollback_plays_again_to_the_same_state(Game &game) {
  const entity walker = game.spawn(0, 0);
  game.send(walker, 3, 0), game.send(game.spawn(0, 1), 3, 1);
  game.step();
  const Handle snapshot{throng_snapshot, game.sim};
  const auto play = [&] {
    const entity victim = game.bridge.entity_at(game.sim, {1, 1, 0});
    EXPECT(game.heads_for(victim, 3, 1));
    game.world.destroy(victim);
    game.send(walker, 9, 9);
    const entity recruit = game.spawn(5, 5);
    for (int tick = 0; tick < 4; tick++) game.step();
    return std::pair{recruit, hash_of(game.sim)};
  };
  const auto [recruit, hash] = play();
  OK(throng_restore(game.sim, snapshot));
  EXPECT(game.write_back().events.empty() && game.stands(walker, 1, 0) && game.heads_for(walker, 3, 0));
  EXPECT(!game.world.valid(recruit) && game.linked() == 2 && play().second == hash);
}

void those_on_the_move_are_drawn(Game &game) {
  const entity walker = game.spawn(0, 0);
  game.spawn(5, 5), game.send(walker, 9, 0);
  std::map<entity, float> drawn;
  for (size_t expected : {2u, 0u, 0u, 1u}) {
    drawn.clear(), game.step();
    game.bridge.poses(game.sim, 0.5f, [&](entity who, ThrongPose pose) { drawn[who] = pose.x; });
    EXPECT(expected == 0 || drawn.size() == expected);
  }
  EXPECT(drawn.at(walker) == 3.5f);

  std::map<entity, ThrongSmoothPose> smooth;
  game.bridge.set_turn_rate(0, 0.5f);
  for (int tick = 0; tick < 8; tick++) {
    game.step();
    game.bridge.smooth_poses(game.sim, 0.5f, [&](entity who, ThrongSmoothPose pose) { smooth[who] = pose; });
    EXPECT(smooth.size() == 2 && (smooth.at(walker).is_at_rest != 0) == (tick >= 5));
  }
  EXPECT(smooth.at(walker).x == 9 && smooth.at(walker).facing == 0);
}

void goals_that_are_swapped_or_written_in_place_are_obeyed(Game &game) {
  const entity left = game.spawn(8, 0), right = game.spawn(8, 2);
  game.send(left, 0, 0), game.send(right, 15, 2);
  game.step(), game.step();
  std::swap(game.world.get<AgentGoal>(left), game.world.get<AgentGoal>(right));
  for (int tick = 0; tick < 4; tick++) game.step();
  game.world.get<AgentGoal>(right).goal.tile = {3, 9, 0};
  for (int tick = 0; tick < 20; tick++) game.step();
  EXPECT(game.stands(left, 15, 2) && game.stands(right, 3, 9));
}

void play_script(const char *path, unsigned seed) {
  FILE *script = fopen(path, "r");
  EXPECT(script != nullptr);
  Game game;
  OK(throng_destroy(game.sim));
  std::mt19937 dice(seed);
  std::vector<entity> units, scenery;
  std::vector<std::function<void()>> lives, changes;
  size_t arrivals = 0;
  for (Line line; read_line(script, &line);) {
    if (play_directly(&line, &game.sim)) continue;
    if (is(&line, "step")) {
      for (auto *deeds : {&lives, &changes}) {
        if (seed != 0) std::shuffle(deeds->begin(), deeds->end(), dice);
        for (const auto &deed : std::exchange(*deeds, {})) {
          if (seed != 0 && dice() % 4 == 0) scenery.push_back(game.world.create());
          if (!scenery.empty() && dice() % 4 == 0) game.world.destroy(scenery.back()), scenery.pop_back();
          deed();
        }
      }
      for (int tick = 0; tick < line.n[0]; tick++) {
        const auto report = game.step();
        EXPECT(report.refusals.empty());
        for (const auto &event : report.events) arrivals += event.what.kind == THRONG_EVENT_ARRIVED;
      }
    } else if (is(&line, "spawn")) {
      FOR_TILES (line, x, y) {
        ThrongAgent agent = agent_at({x, y, 0}, THRONG_PLACEMENT_NEAREST);
        agent.team = static_cast<uint8_t>(line.n[4]);
        lives.push_back([&, agent, unit = units.size()] { units[unit] = game.spawn(agent); });
        units.push_back(entt::null);
      }
    } else {
      FOR_UNITS (line, unit) {
        (is(&line, "destroy") ? lives : changes).push_back([&, line, unit] {
          const ThrongGoal goal = goal_at({line.n[3], line.n[4], 0}, static_cast<uint8_t>(line.n[5]));
          if (is(&line, "destroy")) game.world.destroy(units[unit]);
          else if (is(&line, "park")) game.world.emplace<Parked>(units[unit]);
          else if (is(&line, "unpark")) game.world.erase<Parked>(units[unit]);
          else if (is(&line, "goal")) game.world.emplace_or_replace<AgentGoal>(units[unit], goal);
          else if (is(&line, "stop")) game.world.erase<AgentGoal>(units[unit]);
          else EXPECT(false);
        });
      }
    }
  }
  print_ending(game.sim, arrivals);
  fclose(script);
}

} // namespace

int main(int count, char **arguments) {
  EXPECT(count == 2);
  for (auto test :
       {an_arrival_is_delivered_once_and_clears_its_goal, destroying_an_entity_frees_its_tile_for_the_same_tick,
        removing_the_link_despawns_the_agent_and_keeps_the_entity, a_refusal_holds_up_nobody_and_is_undone,
        a_malformed_component_throws_and_loses_nothing, ranks_decide_between_equal_newcomers,
        direct_calls_show_and_do_not_echo, a_group_moves_as_it_would_without_entities,
        a_formation_fights_as_it_would_without_entities,
        an_event_finds_an_entity_that_is_made_with_it, an_agent_is_adopted_by_one_entity,
        a_rollback_plays_again_to_the_same_state, those_on_the_move_are_drawn,
        goals_that_are_swapped_or_written_in_place_are_obeyed}) {
    Game game;
    test(game);
  }
  for (unsigned seed : {0u, 1u, 2u}) play_script(arguments[1], seed);
}
