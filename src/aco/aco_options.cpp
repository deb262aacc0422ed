#include "aco/aco_options.hpp"

#include "core/parameter_table.hpp"

namespace pherosweep {
namespace {

const ParameterTable<AcoOptions> budget_table{
    {&AcoOptions::colony_count,
     {.name = "aco.colonies",
      .kind = Kind::whole,
      .fallback = "4",
      .minimum = "1",
      .maximum = "256",
      .help = "Number of colonies that search in parallel, on one OpenMP thread each if there are enough."}},
    {&AcoOptions::ant_count,
     {.name = "aco.ants",
      .kind = Kind::whole,
      .fallback = "16",
      .minimum = "1",
      .maximum = "4096",
      .help =
          "Number of ants per colony. Ants run in batches of 16, so multiples of 16 cost least per ant."}},
    {&AcoOptions::iteration_count,
     {.name = "aco.iterations",
      .kind = Kind::whole,
      .fallback = "20",
      .minimum = "1",
      .maximum = "100000",
      .help = "Number of tours that each ant constructs per plan, unless a tour reaches the lower bound "
              "sooner."}},
};

const ParameterTable<AcoOptions> search_table{
    {&AcoOptions::exchange_interval,
     {.name = "aco.exchange",
      .kind = Kind::whole,
      .fallback = "5",
      .minimum = "1",
      .maximum = "100000",
      .help = "Iterations between two exchanges of the best tour among the colonies."}},
    {&AcoOptions::alpha,
     {.name = "aco.alpha",
      .fallback = "1",
      .minimum = "0",
      .maximum = "20",
      .help = "Exponent of the pheromone."}},
    {&AcoOptions::beta,
     {.name = "aco.beta",
      .fallback = "32",
      .minimum = "0",
      .maximum = "40",
      .help = "Exponent of the locality heuristic. 0 is the thesis's rule, which uses only the pheromone."}},
    {&AcoOptions::evaporation,
     {.name = "aco.evaporation",
      .fallback = "0.6",
      .minimum = "0",
      .maximum = "1",
      .help = "Fraction of the pheromone that is replaced in each iteration."}},
};

}  // namespace

Parameters get_aco_budget_parameters() {
  return budget_table.get_parameters();
}

AcoOptions read_aco_budget(const Settings& settings) {
  return budget_table.read(settings);
}

Parameters get_aco_parameters() {
  Parameters parameters = get_aco_budget_parameters();
  parameters.append_range(search_table.get_parameters());
  return parameters;
}

AcoOptions read_aco_options(const Settings& settings) {
  return search_table.read(settings, read_aco_budget(settings));
}

}  // namespace pherosweep
