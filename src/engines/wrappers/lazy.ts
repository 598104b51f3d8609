import { type Engine, type EngineInfo, wrapEngine } from "../../core/engine.js";

/** An engine that is built when first needed, so that a resumed run or a dry run trains nothing. */
export function lazyEngine(name: string, info: EngineInfo, build: () => Promise<Engine>): Engine {
  let building: Promise<Engine> | undefined;
  let built: Engine | undefined;
  async function ready(): Promise<void> {
    building ??= build();
    const engine = await building;
    await engine.ready?.();
    built = engine;
  }
  const shell = { name, info, ready, close: async () => built?.close?.() } as Engine;
  return wrapEngine(shell, async (request, options) => {
    if (!built) await ready();
    return built!.decide(request, options);
  });
}
