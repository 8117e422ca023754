#include "model/node.h"

namespace litecheck {

Activation Node::arithmetic_activation() const {
  switch (code()) {
    case OpCode::ADD:
      return options_or_defaults<schema::AddOptionsT>().fused_activation_function;
    case OpCode::SUB:
      return options_or_defaults<schema::SubOptionsT>().fused_activation_function;
    case OpCode::MUL:
      return options_or_defaults<schema::MulOptionsT>().fused_activation_function;
    case OpCode::DIV:
      return options_or_defaults<schema::DivOptionsT>().fused_activation_function;
    default:
      return Activation::NONE;
  }
}

}  // namespace litecheck
