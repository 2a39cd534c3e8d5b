// The search's choices, against made-up speeds.
#include "search/hill_climb.hpp"

#include <gtest/gtest.h>

#include <set>

namespace bench {
namespace {

std::vector<double> fractions_of(const lineage& origin) {
  genes choose(origin);
  std::vector<double> fractions(genes::count);
  for (double& fraction : fractions) fraction = choose.fraction();
  return fractions;
}

// A slope in the family "sort" leads down to a corner of four genes, which chance alone would not find.
double ratio_of(const lineage& origin) {
  const std::vector<double> at = fractions_of(origin);
  return origin.family == "sort" ? at[0] + at[3] + at[4] + at[9] : 4;
}

std::vector<finding> climb_from(u32 seed) {
  hill_climb climb({"scan", "sort"}, seed);
  for (int turn = 0; turn < 3000; ++turn) {
    const lineage origin = climb.next();
    climb.record({origin, ratio_of(origin)});
  }
  return climb.slowest();
}

TEST(search, climbs_down_to_cases_that_their_names_repeat) {
  const std::vector<finding> slowest = climb_from(1);
  ASSERT_EQ(slowest.size(), hill_climb::kept);
  // Of 750 new cases, the twelfth lowest would lie near 0.8.
  EXPECT_LT(slowest.back().ratio, 0.5);
  std::set<u32> ancestors;
  for (const finding& each : slowest) {
    EXPECT_EQ(ratio_of(lineage::named(each.origin.name())), each.ratio);
    EXPECT_GE(each.ratio, slowest.front().ratio);
    ancestors.insert(each.origin.seeds[0]);
  }
  EXPECT_EQ(ancestors.size(), slowest.size());
}

TEST(search, follows_its_seed) {
  EXPECT_EQ(climb_from(2).front().origin.name(), climb_from(2).front().origin.name());
  EXPECT_NE(climb_from(2).front().origin.name(), climb_from(3).front().origin.name());
}

TEST(search, mutates_one_gene_or_two) {
  const std::vector<double> parent = fractions_of({"sort", {5}});
  for (u32 seed = 0; seed < 200; ++seed) {
    const std::vector<double> child = fractions_of({"sort", {5, seed}});
    int changed = 0;
    for (std::size_t gene = 0; gene < genes::count; ++gene) changed += child[gene] != parent[gene] ? 1 : 0;
    EXPECT_TRUE(changed == 1 || changed == 2) << seed;
  }
}

TEST(search, draws_both_ends_of_a_range_and_nothing_beyond) {
  std::set<std::size_t> lengths;
  std::set<int> choices;
  for (u32 seed = 0; seed < 200; ++seed) {
    genes choose({"sort", {seed, seed + 1}});
    lengths.insert(choose.between(2, 5));
    choices.insert(choose.one_of({7, 8, 9}));
  }
  EXPECT_EQ(lengths, (std::set<std::size_t>{2, 3, 4, 5}));
  EXPECT_EQ(choices, (std::set<int>{7, 8, 9}));
}

TEST(search, refuses_what_names_no_case) {
  for (const char* name :
       {"", "sort", "sort.", "sort.1.", "sort..1", "sort.x", "sort.1x", "sort.-1", "sort.4294967296"})
    EXPECT_THROW(lineage::named(name), std::invalid_argument) << name;
}

}  // namespace
}  // namespace bench
