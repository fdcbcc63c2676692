#include "lwsim/cli.h"

int main(int argc, char** argv) { return lwsim::Main(argc, argv); }
