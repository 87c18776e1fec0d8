// Enough of an NVRTC to be found and asked for its version, MAJOR.MINOR. It knows sm_90
// and one OTHER architecture.

#ifndef OTHER
#define OTHER 75
#endif

int nvrtcVersion(int *major, int *minor) {
  *major = MAJOR;
  *minor = MINOR;
  return MAJOR ? 0 : -1; // version 0 stands for the toolkit's stub
}

int nvrtcGetNumSupportedArchs(int *count) {
  *count = 2;
  return 0;
}

int nvrtcGetSupportedArchs(int *archs) {
  archs[0] = OTHER;
  archs[1] = 90;
  return 0;
}

const char *nvrtcGetErrorString(int result) { return "NVRTC_ERROR_OUT_OF_MEMORY"; }

#define OUT_OF_MEMORY(name) \
  int name(void) { return 1; }

OUT_OF_MEMORY(nvrtcCreateProgram)
OUT_OF_MEMORY(nvrtcDestroyProgram)
OUT_OF_MEMORY(nvrtcCompileProgram)
OUT_OF_MEMORY(nvrtcGetProgramLogSize)
OUT_OF_MEMORY(nvrtcGetProgramLog)
OUT_OF_MEMORY(nvrtcGetCUBINSize)
OUT_OF_MEMORY(nvrtcGetCUBIN)
OUT_OF_MEMORY(nvrtcGetPTXSize)
OUT_OF_MEMORY(nvrtcGetPTX)
