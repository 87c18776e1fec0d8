// A stand-in for nvrtcCompileProgram, which takes much stack and sets a signal handler.

#include <signal.h>
#include <stdlib.h>

// Returns a number made of its arguments, or -1 if the handler was set.
int compile(long program, int count, char **options) {
  volatile char deep[32 << 20];
  deep[0] = 0;

  struct sigaction now;
  signal(SIGTERM, SIG_IGN);
  sigaction(SIGTERM, NULL, &now);
  return now.sa_handler == SIG_IGN ? -1 : program + 10 * count + atoi(options[count - 1]) + deep[0];
}
