#pragma once

#include <array>
#include <string_view>

// The names of the tables, columns and attributes of a results file, which docs/results.md specifies. Metrics
// and parameters are named in their own declarations.
//
// A new column or attribute must also be added to the list in its namespace. Otherwise UserData treats it as
// added by the user, and extending the file fails.

namespace pherosweep {

namespace table_name {
inline constexpr const char* runs = "runs";  ///< stored in the root group, so this name is only for users
inline constexpr const char* per_job = "per_job";
inline constexpr const char* per_round = "per_round";

inline constexpr std::array child_tables{per_job, per_round};
}  // namespace table_name

namespace column_name {
inline constexpr const char* run = "run";
inline constexpr const char* repeat = "repeat";
inline constexpr const char* simulation = "simulation";
inline constexpr const char* sweep_seed = "sweep.seed";
inline constexpr const char* sweep_scenario = "sweep.scenario";
inline constexpr const char* status = "status";
inline constexpr const char* error = "error";
inline constexpr const char* row = "row";
inline constexpr const char* job = "job";
inline constexpr const char* round = "round";

inline constexpr auto run_table_columns =
    std::to_array<std::string_view>({run, repeat, simulation, sweep_seed, sweep_scenario, status, error});
inline constexpr auto job_table_columns = std::to_array<std::string_view>({row, run, job});
inline constexpr auto round_table_columns = std::to_array<std::string_view>({row, run, round});
}  // namespace column_name

namespace root_attribute {
inline constexpr const char* format_version = "format_version";
inline constexpr const char* version = "version";
inline constexpr const char* commit = "commit";
inline constexpr const char* sweep_file = "sweep_file";
inline constexpr const char* included_file = "included_file";
inline constexpr const char* sweep_name = "sweep_name";
inline constexpr const char* sweep_directory = "sweep_folder";
inline constexpr const char* working_directory = "working_directory";
inline constexpr const char* overrides = "overrides";
inline constexpr const char* slurm_job_ids = "slurm_job_ids";
inline constexpr const char* input_hashes = "input_hashes";
inline constexpr const char* axes = "axes";
inline constexpr const char* seed = "seed";
inline constexpr const char* repeats = "repeats";
inline constexpr const char* race_goal = "race.goal";
/// Followed by the name of a part of the source code.
inline constexpr const char* source_hash_prefix = "source_hash.";

inline constexpr auto all = std::to_array<std::string_view>(
    {format_version, version, commit, sweep_file, included_file, sweep_name, sweep_directory,
     working_directory, overrides, slurm_job_ids, input_hashes, axes, seed, repeats, race_goal});
}  // namespace root_attribute

namespace column_attribute {
inline constexpr const char* units = "units";
inline constexpr const char* long_name = "long_name";
inline constexpr const char* kind = "kind";
inline constexpr const char* direction = "direction";
inline constexpr const char* role = "role";    ///< on the column of a parameter: its ParameterRole
inline constexpr const char* bound = "bound";  ///< on a metric: the column that holds its lower bound
inline constexpr const char* dtype = "dtype";  ///< "bool" on a column of flags
/// On the column `run`: the result of compute_heap_checksums().
inline constexpr const char* heap_checksums = "heap_checksums";

/// HDF5 writes CLASS and NAME on a dimension scale.
inline constexpr auto all = std::to_array<std::string_view>(
    {units, long_name, kind, direction, role, bound, dtype, heap_checksums, "CLASS", "NAME"});
}  // namespace column_attribute

/// The values of column_attribute::kind.
namespace column_kind {
inline constexpr const char* parameter = "parameter";
inline constexpr const char* metric = "metric";
inline constexpr const char* timing = "timing";
}  // namespace column_kind

/// Marks a user's dataset that has the length of its table only by coincidence.
inline constexpr const char* not_a_column_attribute = "not_a_column";

}  // namespace pherosweep
