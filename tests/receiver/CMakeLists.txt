#SPDX - License - Identifier : GPL - 3.0 - or -later
bca_add_tests(receiver bca_receiver bca_test_support)
