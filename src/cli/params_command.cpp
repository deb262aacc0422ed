#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/commands.hpp"
#include "model/metrics.hpp"
#include "results/format/format_names.hpp"
#include "scenario/parameter_registry.hpp"
#include "scenario/policy_selection.hpp"
#include "sweep/spec/sweep_options.hpp"

namespace pherosweep {
namespace {

/// One table of the reference. The first column is the name, and the last is the description.
struct Section {
  std::string title;
  std::vector<std::string> headings;
  std::vector<std::vector<std::string>> rows{};
};

Section make_parameter_section(std::string title, const Parameters& parameters) {
  Section section{std::move(title), {"name", "default", "allowed", "meaning"}};
  for (const Parameter* parameter : parameters) {
    section.rows.push_back(
        {parameter->name, parameter->fallback, parameter->describe_allowed_values(), parameter->help});
  }
  return section;
}

template <class Row>
Section make_metric_section(std::string title, std::span<const MetricColumn<Row>> columns) {
  Section section{std::move(title), {"name", "units", "kind", "direction", "meaning"}};
  for (const auto& column : columns) {
    section.rows.push_back({column.name, column.units,
                            column.is_timing ? column_kind::timing : column_kind::metric,
                            direction_names.get_name(column.direction), column.help});
  }
  return section;
}

std::vector<Section> make_sections() {
  std::vector sections{make_parameter_section("Parameters", get_all_parameters())};
  for (const Parameter* parameter : get_all_parameters()) {
    if (!parameter->fields.empty()) {
      sections.push_back(make_parameter_section("Fields of " + parameter->name, parameter->fields));
    }
  }
  sections.push_back(make_parameter_section("Settings of the whole sweep", get_sweep_option_parameters()));
  for (const PolicyKind& kind : get_policy_kinds()) {
    sections.push_back({"Policies for " + kind.parameter.name, {"name", "reads", "meaning"}});
    for (const PolicyInfo* policy : kind.policies) {
      sections.back().rows.push_back(
          {policy->name, fmt::to_string(fmt::join(get_parameter_names(policy->parameters), ", ")),
           policy->help});
    }
  }
  sections.push_back(make_metric_section("Metrics", get_metric_columns()));
  sections.push_back(make_metric_section("Metrics of each job", get_job_columns()));
  return sections;
}

void print_markdown(const Section& section) {
  fmt::print("\n## {}\n\n| {} |\n|{}|\n", section.title, fmt::join(section.headings, " | "),
             fmt::join(std::vector<std::string>(section.headings.size(), "---"), "|"));
  for (const auto& row : section.rows) {
    fmt::print("| `{}` | {} |\n", row.front(), fmt::join(row.begin() + 1, row.end(), " | "));
  }
}

void print_plain_text(const Section& section) {
  constexpr int name_width = 30;
  fmt::print("{}\n", section.title);
  for (const auto& row : section.rows) {
    fmt::print("  {:<{}} {}\n", row.front(), name_width, row.back());
    std::vector<std::string> details;
    for (std::size_t column = 1; column + 1 < row.size(); ++column) {
      if (!row[column].empty()) details.push_back(section.headings[column] + ": " + row[column]);
    }
    if (!details.empty()) fmt::print("  {:<{}}   {}\n", "", name_width, fmt::join(details, "; "));
  }
  fmt::print("\n");
}

}  // namespace

ExitStatus execute_params_command(bool as_markdown) {
  if (as_markdown) fmt::print("# Reference\n\nThis page is the output of `pherosweep params --markdown`.\n");
  for (const Section& section : make_sections()) (as_markdown ? print_markdown : print_plain_text)(section);
  return ExitStatus::success;
}

}  // namespace pherosweep
