#include "model/cluster/power_model.hpp"

#include <algorithm>

namespace pherosweep {
namespace {

struct ReferenceServer {
  std::string name;
  double core_count;
  PowerCurve curve;
};

/// From the published results of SPECpower_ssj2008.
const std::vector<ReferenceServer>& get_reference_servers() {
  static const std::vector<ReferenceServer> servers{
      {"hp_ml110_g5", 2, {{93.7, 97, 101, 105, 110, 116, 121, 125, 129, 133, 135}}},
      {"ibm_x3550_m3", 12, {{58.4, 98, 109, 118, 128, 140, 153, 170, 189, 205, 222}}},
      {"dell_r720", 16, {{51, 75, 84.5, 95, 110, 120, 137, 159, 187, 217, 231}}}};
  return servers;
}

std::vector<std::string> get_server_names() {
  std::vector<std::string> names;
  for (const ReferenceServer& server : get_reference_servers()) names.push_back(server.name);
  return names;
}

}  // namespace

double PowerCurve::get_power(double load) const {
  const double position = load * static_cast<double>(points.size() - 1);
  const std::size_t lower_index = std::min(static_cast<std::size_t>(position), points.size() - 2);
  return points[lower_index] +
         (points[lower_index + 1] - points[lower_index]) * (position - static_cast<double>(lower_index));
}

const Parameter& get_power_parameter() {
  static const Parameter parameter(
      {.name = "power",
       .kind = Kind::curve,
       .dimension = Dimension::power,
       .minimum = "0 W",
       .maximum = "100 kW",
       .null_keyword = "nearest",
       .choices = get_server_names(),
       .help = "Power at evenly spaced loads from idle to full, or the name of a measured server. The "
               "default is the server with the nearest core count."});
  return parameter;
}

PowerCurve read_power_curve(const Record& host_type, std::int64_t core_count) {
  if (const std::optional<std::string> curve_string = get_string_field(host_type, get_power_parameter())) {
    const auto it = std::find_if(get_reference_servers().begin(), get_reference_servers().end(),
                                 [&](const ReferenceServer& server) { return server.name == *curve_string; });
    return it == get_reference_servers().end() ? PowerCurve{parse_curve_points(*curve_string)} : it->curve;
  }
  const auto get_core_ratio = [host_core_count =
                                   static_cast<double>(core_count)](const ReferenceServer& server) {
    return std::max(server.core_count / host_core_count, host_core_count / server.core_count);
  };
  return std::min_element(get_reference_servers().begin(), get_reference_servers().end(),
                          [&](const ReferenceServer& lhs, const ReferenceServer& rhs) {
                            return get_core_ratio(lhs) < get_core_ratio(rhs);
                          })
      ->curve;
}

}  // namespace pherosweep
