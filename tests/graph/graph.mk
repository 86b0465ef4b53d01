## Graphs and the automatic stream.

test_programs += tests/graph/test_automatic tests/graph/test_graph tests/graph/test_graph_refusals

tests_graph_test_automatic_LDADD = $(test_ldadd)
tests_graph_test_graph_LDADD = $(test_ldadd)
tests_graph_test_graph_refusals_LDADD = $(test_ldadd)
