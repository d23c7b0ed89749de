// Couriers fetch parcels through a door, and go home after three each.

#include <iostream>

#include "throng_entt.hpp"

constexpr const char *MAP = ".......#.......\n"
                            ".......#.......\n"
                            "...............\n"
                            ".......#.......\n"
                            ".......#.......\n";
constexpr ThrongTile DEPOTS[] = {{13, 2, 0}, {1, 2, 0}};

struct Courier {
  int trips = 0;
};

int main() {
  ThrongOptions options{};
  options.struct_size = sizeof options;
  options.backend = THRONG_BACKEND_CPU;
  throng::Handle sim{throng_create_from_ascii, &options, MAP};
  entt::registry registry;
  throng::Bridge<> bridge{registry};

  for (int y = 0; y < 5; y++) {
    const entt::entity entity = registry.create();
    registry.emplace<Courier>(entity);
    registry.emplace<throng::NewAgent>(entity, throng::agent_at({0, y, 0}));
  }

  for (int tick = 1; !registry.view<Courier>().empty(); tick++) {
    bridge.step(sim);
    // An arrival clears the goal, so those without one need their next errand.
    for (auto [entity, courier] : registry.view<Courier>(entt::exclude<throng::AgentGoal>).each()) {
      if (courier.trips == 6) {
        std::cout << "tick " << tick << ": courier " << entt::to_integral(entity) << " goes home\n";
        registry.destroy(entity);
      } else {
        registry.emplace<throng::AgentGoal>(entity, throng::goal_at(DEPOTS[courier.trips++ % 2], 1));
      }
    }
  }
}
