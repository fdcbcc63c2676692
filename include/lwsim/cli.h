// The `lwsim` command as a function. Link lwsim::cli.

#ifndef LWSIM_CLI_H_
#define LWSIM_CLI_H_

namespace lwsim {

// Runs the command, with any designs that the program has registered, and
// returns its exit status: 0; 1 for a failed run or check; 2 for bad input.
// While it runs, it handles SIGINT, SIGTERM and SIGABRT.
//
//   int main(int argc, char** argv) { return lwsim::Main(argc, argv); }
int Main(int argc, const char* const* argv);

}  // namespace lwsim

#endif  // LWSIM_CLI_H_
