#include "harness/support/interrupt.h"

#include <atomic>
#include <csignal>
#include <ctime>
#include <initializer_list>

namespace litecheck::harness {
namespace {

std::atomic<bool> interrupted = false;
std::atomic<time_t> interrupted_at = 0;

void on_signal(int number) {
  // Wrappers such as `timeout` send one signal twice, to the process and to its group.
  const time_t now = std::time(nullptr);
  if (!interrupted) {
    interrupted_at = now;
    interrupted = true;
  } else if (now > interrupted_at + 1) {
    std::signal(number, SIG_DFL);
    std::raise(number);
  }
}

}  // namespace

void catch_interrupts() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    // `nohup` has asked for this one to stay ignored.
    if (std::signal(number, on_signal) == SIG_IGN && number == SIGHUP) std::signal(number, SIG_IGN);
  }
  ignore_write_signals();
}

void ignore_write_signals() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

bool is_interrupted() { return interrupted; }

}  // namespace litecheck::harness
