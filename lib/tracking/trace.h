#pragma once
#include <cstdio>
#include <cstdlib>
inline const bool bca_trace = std::getenv("BCA_TRACE") != nullptr;
// clang-format off
#define TRACE(...) do { if (bca_trace) { std::fprintf(stderr, __VA_ARGS__); std::fputc('\n', stderr); } } while (0)
#define TRACE_STATE(label, s) do { if (bca_trace) { std::fprintf(stderr, "%s deg %d filt %d..%d:", label, (s).degree(), (s).filter.lags.first, (s).filter.lags.last); for (auto& t : (s).transmitters) std::fprintf(stderr, " [#%d %s%s m %.1f D %.1f g %.2f lags %d..%d mem %.0f]", t.id, t.fit.model ? t.fit.model->name().c_str() : "noise", t.fit.reliable ? "!" : "", -10*std::log10(t.fit.misfit), -10*std::log10(t.fit.disturbance), t.fit.gain, t.channel.lags.first, t.channel.lags.last, t.memory); std::fputc('\n', stderr); } } while (0)
