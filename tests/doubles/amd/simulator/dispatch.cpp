// Starts the waves of each workgroup, and lets them take turns until all have ended.
#include <algorithm>
#include <cstring>
#include <deque>
#include <thread>

#include "simulator/wave_launcher.h"

namespace simulator {
namespace {

constexpr unsigned kInstructionsInATurn = 256;
constexpr uint32_t kLdsGranule = 512;

struct Workgroup {
  std::vector<char> lds;
  std::vector<Wave> waves;

  uint64_t count(Wave::State state) const {
    return static_cast<uint64_t>(std::ranges::count(waves, state, &Wave::state));
  }

  // A wave passes once every wave that has not ended has signalled as often as it has.
  void open_barrier() {
    uint64_t signalled = UINT64_MAX;
    for (const Wave& wave : waves) {
      if (wave.state != Wave::State::Ended)
        signalled = std::min(signalled, wave.barriers_signalled);
    }
    for (Wave& wave : waves) {
      if (wave.state == Wave::State::AtBarrier && wave.barriers_signalled <= signalled)
        wave.state = Wave::State::Running;
    }
  }

  void wake(Wave::State state) {
    for (Wave& wave : waves) {
      if (wave.state == state) wave.state = Wave::State::Running;
    }
  }
};

class Execution {
 public:
  Execution(const Dispatch& dispatch, Machine& machine)
      : dispatch_(dispatch), machine_(machine), launcher_(dispatch, machine) {}

  void run() {
    const Extent grid = {packet().grid_size_x, packet().grid_size_y, packet().grid_size_z};
    const Extent whole = {packet().workgroup_size_x, packet().workgroup_size_y,
                          packet().workgroup_size_z};
    Extent id{};
    for (id[2] = 0; id[2] < divide_up(grid[2], whole[2]); ++id[2]) {
      for (id[1] = 0; id[1] < divide_up(grid[1], whole[1]); ++id[1]) {
        for (id[0] = 0; id[0] < divide_up(grid[0], whole[0]); ++id[0]) {
          // A workgroup at the grid's edge may be smaller.
          Extent size{};
          for (size_t axis = 0; axis < 3; ++axis)
            size[axis] = std::min(whole[axis], grid[axis] - (id[axis] * whole[axis]));
          start_workgroup(id, size);
          if (!machine_.wave_sync()) finish_workgroups();
        }
      }
    }
    finish_workgroups();
  }

 private:
  const hsa_kernel_dispatch_packet_t& packet() const { return dispatch_.packet; }

  void start_workgroup(const Extent& id, const Extent& size) {
    auto& [lds, waves] = resident_.emplace_back();
    lds.assign(size_t{divide_up(packet().group_segment_size, kLdsGranule)} * kLdsGranule,
               static_cast<char>(kJunk));
    const uint32_t count = launcher_.waves_in(size);
    waves.reserve(count);
    for (uint32_t index = 0; index < count; ++index)
      waves.push_back(launcher_.start({id, size, index, resident_waves_++}, lds));
  }

  void finish_workgroups() {
    using enum Wave::State;
    const auto count_all = [&](Wave::State state) {
      uint64_t total = 0;
      for (const Workgroup& group : resident_) total += group.count(state);
      return total;
    };
    while (count_all(Ended) != resident_waves_) {
      if (machine_.is_preempted()) throw Ending{Ending::Kind::Preempted};
      for (Workgroup& group : resident_) {
        for (Wave& wave : group.waves) take_turn(wave);
      }
      // A wave sleeps while it waits for the host, whose threads may need this core.
      if (count_all(Sleeping) != 0) std::this_thread::yield();
      const bool grid_has_met =
          machine_.wave_sync() && count_all(AtWaveSync) == machine_.wave_sync()->expected;
      for (Workgroup& group : resident_) {
        group.wake(Sleeping);
        if (grid_has_met) group.wake(AtWaveSync);
        group.open_barrier();
      }
    }
    resident_.clear();
    resident_waves_ = 0;
  }

  void take_turn(Wave& wave) {
    for (unsigned i = 0; i < kInstructionsInATurn && wave.state == Wave::State::Running; ++i) {
      const Instruction& instruction = fetch(wave);
      wave.pc += instruction.size;
      (*instruction.semantics)(wave, instruction);
    }
  }

  const Instruction& fetch(const Wave& wave) {
    const Instruction*& instruction = fetched_[wave.pc];
    if (instruction) return *instruction;
    Encoding words{};
    std::memcpy(words.data(), wave.memory.reach(wave.pc, 4, Access::Execute), 4);
    // The last instruction of a mapping may have fewer words.
    for (size_t i = 1; i < words.size(); ++i) {
      if (const char* word = wave.memory.translate(wave.pc + (4 * i), 4, Access::Execute))
        std::memcpy(&words[i], word, 4);
    }
    instruction = &decode(wave.processor, wave.lanes, words);
    if (instruction->text.empty()) throw Ending{Ending::Kind::IllegalInstruction};
    if (!instruction->semantics) not_simulated(*instruction);
    return *instruction;
  }

  const Dispatch& dispatch_;
  Machine& machine_;
  WaveLauncher launcher_;
  std::unordered_map<uint64_t, const Instruction*> fetched_;
  std::deque<Workgroup> resident_;
  uint64_t resident_waves_ = 0;
};

}  // namespace

Ending execute(const Dispatch& dispatch, Machine& machine) {
  try {
    Execution(dispatch, machine).run();
    return {Ending::Kind::Completed};
  } catch (const Ending& ending) {
    return ending;
  }
}

}  // namespace simulator
