/* A host for one plug-in, linked with that plug-in's own options, so that any sanitizer works. */
#include "hosting.h"

int main(void) { return litecheck_serve_plugin(LITECHECK_PLUGIN_PATH); }
