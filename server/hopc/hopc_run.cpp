#include "server/hopc/hopc_run.hpp"

#include "server/bridge/bridge.hpp"
#include "server/hopc/installed_hopc.hpp"
#include "server/project/foreground.hpp"
#include "server/project/private_server.hpp"
#include "server/project/shared_runtimes.hpp"
#include "server/project/temporary_folder.hpp"

namespace hopstage {

int run_hopc(const HopcRun& run, StageSource& stages) {
  const Foreground foreground;
  const Limits& limits = run.service.compile.limits;
  // Another server's stages are unknown here.
  if (run.url.empty()) check_job({.pipeline = run.pipeline, .limits = limits}, *stages.current());
  InstalledHopc hopc(run.hopc, foreground.until_signal());
  const HopcArguments arguments(run.arguments);
  if (!arguments.compile_javascript()) return foreground.run(hopc.command(run.arguments));

  const Release release = hopc.release();
  const HopcDriver driver(hopc.shown_driver(arguments), run.after, release,
                          arguments.have_driver());
  const auto compile_through = [&](const std::string& bridge) {
    const TemporaryFolder folder(",");  // hopc splits its driver on commas.
    const std::string line = driver.line_with(folder.write("bridge.hop", bridge));
    return foreground.run(hopc.command(arguments.with_driver(line)));
  };
  // Our runtimes would not fit a server of another version.
  if (!run.url.empty()) return compile_through(bridge_text(run.url, run.pipeline, run.token));

  const PrivateServer server(run.service, stages);
  std::string pipeline = run.pipeline;
  if (driver.makes_native_code()) {
    pipeline = with_shared_runtimes(pipeline, *stages.current(), limits, [&](const Stage& stage) {
      return hopc.runtime_library(stage);
    });
  }
  return compile_through(bridge_text(server.url(), pipeline, server.token()));
}

}  // namespace hopstage
