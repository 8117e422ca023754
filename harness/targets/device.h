#pragma once

#include "harness/targets/declaration.h"

// The host's side of litecheck_device.c. It lays a call out in an image of the device's memory,
// guards and all, and inspects the image that comes back. The device only moves bytes and calls.
namespace litecheck::harness {

// One request to the device. The error is what became of it.
using Exchange = std::function<std::expected<Frame, Outcome>(const Frame&)>;

Outcome run_on_device(const Subgraph& graph, const BufferLayout& layout,
                      const Declaration& declaration, const Exchange& exchange);

// The most that a case's tensors may take, leaving room for guards, channel arrays and scratch.
uint64_t max_case_bytes(const Declaration& declaration);

// What to install, if the log is that of a shell that lacks a program which reaches a board.
std::optional<std::string> advice_on_emulator(std::string_view log);

}  // namespace litecheck::harness
