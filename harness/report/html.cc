#include <pugixml.hpp>

#include "harness/report/report.h"
#include "harness/report/xml_text.h"
#include "model/text.h"

// The page is built as a tree, so text can only ever be text. It has no script and no link.
namespace litecheck::harness {
namespace {

using Element = pugi::xml_node;

// Without < > or &, which the writer would escape.
constexpr const char* kStyle = R"(
body { font: 15px/1.45 system-ui, sans-serif; margin: 2em auto; max-width: 68em; padding: 0 1em; color: #1c2128; background: #fff }
h1 { font-size: 1.4em; overflow-wrap: anywhere } h2 { font-size: 1.15em; margin-top: 2em } h3 { font-size: 1em; margin: 0 0 .5em; overflow-wrap: anywhere }
table { border-collapse: collapse } th, td { padding: .15em .7em; text-align: left; border-bottom: 1px solid #e4e7eb; vertical-align: top }
td.name { max-width: 20em; overflow: hidden; text-overflow: ellipsis; white-space: nowrap } .name { color: #57606a; font-size: .85em } .label { color: #57606a; white-space: nowrap }
.ok { background: #e3f6e8 } .bad { background: #ffe0de; font-weight: 600 } .unsure { background: #fff4cf }
.summary { padding: .7em 1em; border-radius: 6px } .finding { border: 1px solid #d0d7de; border-left: 4px solid #cf222e; border-radius: 6px; padding: 1em; margin: 1em 0 }
summary { cursor: pointer; overflow-wrap: anywhere } .wide { overflow-x: auto } .wide td { white-space: nowrap } .wide td, .wide th { padding: .15em .4em; font-size: .9em }
.cause { border-bottom: 1px solid #e4e7eb; padding: .35em 0 } .cause[open] { padding-bottom: 1em } .number-of-cause { display: inline-block; width: 2em; margin-right: .6em; text-align: center; border-radius: 4px }
.harm, .when { display: block; margin-left: 55px } .cause[open] .when { display: none } .when { color: #57606a; font: 13px ui-monospace, monospace }
.finding td { border: 0; padding-left: 0; vertical-align: baseline } .finding .label { width: 5em } .finding .picture { vertical-align: top } pre, .code { font: 13px ui-monospace, monospace; white-space: pre-wrap; overflow-wrap: anywhere; margin: 0 }
.map { display: grid; gap: 2px; justify-content: start } .map i { width: 13px; height: 13px; background: #b7e4c2 } .map .x { background: #cf222e }
.bar { display: inline-block; height: .8em; background: #4479c4; margin-right: .5em } .bad .bar { background: #cf222e } .number { white-space: nowrap }
.long, h2 { overflow-wrap: anywhere } svg path { stroke: #57606a; fill: none } svg .box { fill: #f6f8fa } svg .output { fill: #ddebff }

)";

constexpr double kBarPixels = 110;

Element add(Element parent, const char* tag, std::string_view text = {},
            const char* css_class = nullptr) {
  Element element = parent.append_child(tag);
  if (css_class != nullptr) element.append_attribute("class") = css_class;
  if (!text.empty()) element.text() = printable(text).c_str();
  return element;
}

void add_bar(Element row, double share, const std::string& text, double full_pixels = kBarPixels) {
  Element cell = add(row, "td", {}, "number");
  add(cell, "span", {}, "bar").append_attribute("style") =
      std::format("width:{:.0f}px", full_pixels * std::min(share, 1.0)).c_str();
  add(cell, "span", text);
}

Element add_table(Element body, std::string_view title, std::string_view caption,
                  const std::vector<std::string>& headings, const char* css_class = nullptr) {
  add(body, "h2", title);
  if (!caption.empty()) add(body, "p", caption);
  const Element table = add(add(body, "div", {}, css_class), "table");
  const Element row = add(table, "tr");
  for (const std::string& heading : headings) add(row, "th", heading);
  return table;
}

void add_tally(Element row, const Tally& tally) {
  const bool is_whole = tally.cases > 0 && tally.checked == tally.cases && tally.known == 0;
  add(row, "td", cell_text(tally), tally.failed > 0 ? "bad" : is_whole ? "ok" : "unsure");
}

void add_cells(Element body, const Report& report) {
  const Grid grid = grid_of(report);
  std::vector<std::string> headings{"op"};
  std::ranges::transform(grid.types, std::back_inserter(headings), type_name);
  const Element table =
      add_table(body, "Ops and types", std::format("Beside those that are ok, {}.", kCellLegend),
                headings, "wide");
  for (const auto& [op, cells] : grid.rows) {
    const Element row = add(table, "tr");
    add(row, "td", op_name(op));
    for (const Tally* tally : cells) {
      if (tally == nullptr) {
        add(row, "td");
      } else {
        add_tally(row, *tally);
      }
    }
  }
  if (report.kernels.empty()) return;
  const Element kernels =
      add_table(body, "Named kernels", "Each had cases that meet its preconditions.",
                {"op", "type", "kernel", "cases"});
  for (const CellReport& one : report.kernels) {
    const Element row = add(kernels, "tr");
    for (const std::string& text : {op_name(one.op), type_name(one.type), one.kernel})
      add(row, "td", text);
    add_tally(row, one.tally);
  }
}

void add_map(Element cell, const CellMap& map) {
  Element grid = add(cell, "div", {}, "map");
  grid.append_attribute("style") =
      std::format("grid-template-columns:repeat({},13px)", map.columns).c_str();
  for (const bool is_wrong : map.wrong) add(grid, "i", {}, is_wrong ? "x" : nullptr);
  add(cell, "span", map.caption, "name");
}

// The boxes stand in a column. A tensor goes straight to the next one, and around any between.
void add_drawing(Element cell, std::span<const GraphBox> boxes) {
  constexpr size_t kLeft = 110;
  constexpr size_t kWidth = 440;
  constexpr size_t kHeight = 24;
  constexpr size_t kPitch = 40;
  Element picture = add(cell, "svg");
  picture.append_attribute("width") = kLeft + kWidth + 2;
  picture.append_attribute("height") = boxes.size() * kPitch - (kPitch - kHeight) + 2;
  const auto add_path = [&](const std::string& outline, const char* css_class) {
    add(picture, "path", {}, css_class).append_attribute("d") = outline.c_str();
  };
  for (size_t place = 0; place < boxes.size(); ++place) {
    const GraphBox& box = boxes[place];
    const size_t top = 1 + place * kPitch;
    for (size_t i = 0; i < box.sources.size(); ++i) {
      const size_t span = (place - box.sources[i]) * kPitch;
      add_path(span == kPitch
                   ? std::format("M{} {}v{}l-4 -6m8 0l-4 6", kLeft + 30 + 20 * std::min(i, 20UZ),
                                 top - kPitch + kHeight, kPitch - kHeight)
                   : std::format("M{0} {1}c-{2} 0 -{2} {3} 0 {3}l-6 -4m0 8l6 -4", kLeft,
                                 top - span + kHeight / 2, std::min(span / 2 + 8 * i, kLeft), span),
               "edge");
    }
    add_path(std::format("M{0} {1}h{2}v{3}h-{2}z", kLeft, top, kWidth, kHeight),
             box.is_output ? "box output" : "box");
    Element text = add(picture, "text", box.label + (box.is_output ? "  (an output)" : ""));
    text.append_attribute("x") = kLeft + 8;
    text.append_attribute("y") = top + kHeight - 7;
  }
}

void add_finding(Element body, const Report& report, size_t index) {
  const Finding& finding = report.findings[index];
  const Element box = add(body, "div", {}, "finding");
  add(box, "h3",
      std::format("{}: {}, {}, {}", subject_name(finding.op, finding.type, finding.kernel),
                  kind_name(finding.kind), oracle::tier_name(finding.tier),
                  finding.source.empty()
                      ? std::format("{} of {} cases", finding.count, cases_of(report, finding))
                      : finding.source));
  const Element table = add(box, "table");
  const auto add_row = [&](std::string_view label, std::string_view text) {
    const Element row = add(table, "tr");
    add(row, "td", label, text.empty() ? "label picture" : "label");
    return add(row, "td", text, text.empty() ? "code picture" : "code");
  };
  if (!finding.conditions.empty()) add_row("only when", joined(finding.conditions, " and "));
  for (const auto& [label, words] : finding.words) add_row(label, words);
  if (!finding.drawing.empty()) add_drawing(add_row("graph", {}), finding.drawing);
  add_row("wrong", finding.detail);
  for (const CellMap& map : finding.maps) add_map(add_row("cells", {}), map);
  if (!finding.remark.empty()) add_row("note", finding.remark);
  if (!finding.log.empty()) add_row("log", finding.log);
  add_row("replay", finding.replay);
}

// A list to read down, in which each cause opens to its findings.
void add_causes(Element body, const Report& report) {
  constexpr size_t kMaxOpenCauses = 3;
  const std::vector<CauseReport> causes = ranked_causes(report);
  if (causes.empty()) return;
  add(body, "h2", "Causes");
  add(body, "p",
      "Each has the findings that one fix seems likely to mend. The worst is first. Open one to "
      "see its smallest case.");
  for (const auto& [index, cause] : std::views::enumerate(causes)) {
    Element item = add(body, "details", {}, "cause");
    if (index == 0 || causes.size() <= kMaxOpenCauses) item.append_attribute("open");
    const Element head = add(item, "summary");
    add(head, "span", std::to_string(index + 1),
        cause.severity <= Severity::kFar ? "number-of-cause bad" : "number-of-cause unsure");
    add(head, "b", cause_places(report, cause, 4));
    add(head, "span", cause_text(report, cause), "harm");
    if (const auto& conditions = report.findings[cause.example()].conditions; !conditions.empty())
      add(head, "span", "only when " + joined(conditions, " and "), "when");

    add_finding(item, report, cause.example());
    for (const size_t other : cause.listed.front().others) add_finding(item, report, other);
    const std::vector<size_t> others = cause.elsewhere();
    if (others.empty()) continue;
    const Element more = add(item, "details");
    add(more, "summary", "Also in " + places_text(report, others, 12));
    for (const size_t other : others) add_finding(more, report, other);
  }
  if (const std::optional<std::string> command = bug_report_command(report))
    add(add(body, "p", "To report a finding upstream: "), "span", *command, "code");
}

void add_spread(Element body, const Tally& total) {
  const Element table =
      add_table(body, "Error against the bound",
                "Each case by its largest error, as a share of what the oracle allows there.",
                {"error", "cases"});
  const auto most = static_cast<double>(std::max<uint64_t>(std::ranges::max(total.spread), 1));
  for (size_t i = 0; i < total.spread.size(); ++i) {
    const bool is_outside = i + 1 == total.spread.size();
    const Element row = add(table, "tr", {}, is_outside && total.spread[i] > 0 ? "bad" : nullptr);
    add(row, "td", is_outside ? "outside" : i == 0 ? "none" : std::format("up to {}%", 10 * i));
    add_bar(row, static_cast<double>(total.spread[i]) / most, std::to_string(total.spread[i]),
            4 * kBarPixels);
  }
}

void add_layers(Element body, const Report& report) {
  const Element table = add_table(
      body, "Layers", std::format("{} The whole model: {}.", kLayerLegend, report.whole_model),
      {"layer", "op", "type", "verdict", "error", "drift", "output"});
  double most = 0x1p-126;
  for (const LayerReport& layer : report.layers)
    most = std::max(most, std::isfinite(layer.judgement.drift) ? layer.judgement.drift : 0);
  for (const LayerReport& layer : report.layers) {
    const LayerJudgement& judgement = layer.judgement;
    const Element row = add(table, "tr", {},
                            layer.is_wrong()                        ? "bad"
                            : judgement.verdict == Verdict::kPassed ? nullptr
                                                                    : "unsure");
    for (const std::string& text : {std::to_string(&layer - report.layers.data()), layer.op,
                                    layer.type, std::string(verdict_name(layer))})
      add(row, "td", text);
    if (layer.is_unchecked()) {
      add(row, "td", layer_remark(layer)).append_attribute("colspan") = 2;
    } else {
      add_bar(row, judgement.error, std::format("{:.2f}", judgement.error));
      add_bar(row, std::isnan(judgement.drift) ? 0 : judgement.drift / most, layer_remark(layer));
    }
    add(row, "td", layer.name, "name").append_attribute("title") = layer.name.c_str();
  }
}

}  // namespace

std::string to_html(const Report& report) {
  pugi::xml_document document;
  Element html = add(document, "html");
  html.append_attribute("lang") = "en";
  const Element head = add(html, "head");
  add(head, "meta").append_attribute("charset") = "utf-8";
  const std::string title =
      std::format("litecheck {}{} on {}", report.command,
                  report.model.empty() ? "" : " of " + report.model, report.target);
  add(head, "title", title);
  add(head, "style", kStyle);
  const Element body = add(html, "body");
  add(body, "h1", title);
  const bool is_full_pass = report.exit_status() == 0 && report.is_fully_checked();
  add(body, "p", summary_text(report),
      is_full_pass              ? "summary ok"
      : report.findings.empty() ? "summary unsure"
                                : "summary bad");
  for (const std::string& error : report.errors.lines()) add(body, "p", error, "summary bad");
  add_causes(body, report);
  if (!report.layers.empty()) add_layers(body, report);
  add_cells(body, report);
  add_spread(body, report.total());
  if (const std::string notes = notes_text(report, Length::kFull); !notes.empty()) {
    add(body, "h2", "Notes");
    add(body, "pre", notes);
  }
  return std::format(
      "<!DOCTYPE html>\n{}\n",
      text_of(document, "",
              pugi::format_raw | pugi::format_no_declaration | pugi::format_no_empty_element_tags));
}

}  // namespace litecheck::harness
