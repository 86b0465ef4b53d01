## The planners.

test_programs += tests/plan/test_plan
tests_plan_test_plan_LDADD = $(test_ldadd)
tests_plan_test_plan_SOURCES = tests/plan/test_tile_plan.c
