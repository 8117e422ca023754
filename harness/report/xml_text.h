#pragma once

#include <pugixml.hpp>
#include <string>

namespace litecheck::harness {

// Not through a stream: pugixml may run on another C++ library than the one that litecheck carries.
inline std::string text_of(const pugi::xml_document& document, const char* indent, unsigned flags) {
  struct Writer final : pugi::xml_writer {
    void write(const void* data, size_t size) override {
      text.append(static_cast<const char*>(data), size);
    }
    std::string text;
  } writer;
  document.save(writer, indent, flags);
  return std::move(writer.text);
}

}  // namespace litecheck::harness
