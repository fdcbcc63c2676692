// Alone in its file, so that it is linked only into a program with no main.

#include "lwsim/benchmark.h"

int main(int argc, char** argv) { return lwsim::BenchmarkMain(argc, argv); }
