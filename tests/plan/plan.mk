## Tests of the planners.

test_programs += tests/plan/test_tile_plan
tests_plan_test_tile_plan_SOURCES = tests/plan/test_tile_plan.c
tests_plan_test_tile_plan_LDADD = $(test_ldadd)
