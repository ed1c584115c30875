// Times lifelib for `compare`, which describes the protocol in src/measurement.rs.
//
//   lifelib step ENGINE FILE GENERATIONS RULE [WIDTH HEIGHT]   a torus if it has a size
//   lifelib read FILE
//   lifelib write FILE OUTPUT.rle|OUTPUT.mc
//   lifelib soups FILE      settles each RLE body in FILE, one a line, and takes no census
//   lifelib identify FILE   finds the apgcode of each RLE body in FILE
//   lifelib apgcodes        prints "APGCODE PERIOD" for each RLE body on standard input
//
// ENGINE is `tiles` (the widest tile that has code for the rule), `leaves` (16x16 tiles, which run
// every rule), `hashlife` or `streamlife`. FILE is RLE or macrocell. GENERATIONS is a number or 2^N.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

#include "lifelib/pattern2.h"
#include "lifelib/streamlife.h"
#include "lifelib/upattern.h"

namespace {

using Clock = std::chrono::steady_clock;
using Lines = std::vector<std::string>;
template <int Layers>
using Tree = apg::lifetree<uint32_t, Layers>;

#ifdef __AVX512F__
using LifeTiles = apg::upattern<apg::VTile44, 28, 44>;
#else
using LifeTiles = apg::upattern<apg::VTile28, 28, 28>;
#endif

// High enough that no workload collects garbage.
constexpr uint64_t MEMORY_MIB = 8192;
constexpr double MIN_SECONDS = 0.2;

struct Run {
    double seconds;
    uint64_t count;
};

template <class Work>
double timed(Work work) {
    auto start = Clock::now();
    work();
    return std::chrono::duration<double>(Clock::now() - start).count();
}

uint64_t peak_kib() {
    std::ifstream status("/proc/self/status");
    std::string word;
    uint64_t kib = 0;
    while (status >> word && word != "VmHWM:") {}
    status >> kib;
    return kib;
}

template <class Attempt>
void report(Attempt attempt) {
    Run best{};
    double elapsed = timed([&] { best = attempt(); });
    uint64_t peak = peak_kib();
    while (elapsed < MIN_SECONDS) {
        elapsed += timed([&] { best.seconds = std::min(best.seconds, attempt().seconds); });
    }
    std::printf("%.9f %lu %lu\n", best.seconds, best.count, peak);
}

// lifelib counts modulo a number of the caller's choice. Two coprime moduli give 60 bits.
uint64_t population(apg::pattern& pattern) {
    const uint64_t m = (1 << 30) + 3, n = m + 1;
    uint64_t a = pattern.popcount(m), b = pattern.popcount(n);
    return a + m * ((a + n - b) % n);
}

Lines lines(std::istream&& input) {
    Lines all;
    for (std::string line; std::getline(input, line);) {
        if (!line.empty()) all.push_back(line);
    }
    return all;
}

struct Job {
    std::string engine, file;
    // The step is `generations` times 2^`exponent`.
    uint64_t generations, exponent;
    std::string rule;
    int width, height;
};

template <class Tiles>
void step_tiles(const Job& job) {
    std::vector<apg::bitworld> cells;
    {
        Tree<1> tree(MEMORY_MIB);
        cells.push_back(apg::pattern(&tree, job.file).flatlayer(0));
    }
    report([&] {
        Tiles tiles(job.width, job.height);
        tiles.insertPattern(cells);
        double seconds = timed([&] { tiles.advance(apg::rule2int(job.rule), 0, job.generations); });
        return Run{seconds, uint64_t(tiles.totalPopulation())};
    });
}

template <class AnyTree>
void step_tree(const Job& job) {
    report([&] {
        AnyTree tree(MEMORY_MIB);
        apg::pattern pattern(&tree, job.file);
        pattern.setrule(job.rule);
        double seconds = timed([&] {
            pattern = job.exponent > 0 ? pattern.advance(job.generations, job.exponent)
                                       : pattern.advance(job.generations);
        });
        return Run{seconds, population(pattern)};
    });
}

template <int Layers>
void step_layers(const Job& job) {
    if (job.engine == "leaves") return step_tiles<apg::upattern<apg::UTile<Layers, Layers>, 16>>(job);
    step_tree<Tree<Layers>>(job);
}

void step(const Job& job) {
    if (job.engine == "streamlife") return step_tree<apg::streamtree<uint32_t, 1>>(job);
    if (job.engine == "tiles") {
        if (job.rule == "b3s23") return step_tiles<LifeTiles>(job);
        return step_tiles<apg::upattern<apg::VTile28, 28, 28>>(job);
    }
    // A Generations rule takes two layers, and a counter for its states past the third.
    int states = job.rule[0] == 'g' ? std::stoi(job.rule.substr(1)) : 2;
    if (states == 2) return step_layers<1>(job);
    if (states == 3) return step_layers<2>(job);
    if (states == 4) return step_layers<3>(job);
    step_layers<5>(job);
}

void read(const std::string& file) {
    report([&] {
        Tree<1> tree(MEMORY_MIB);
        apg::pattern pattern(&tree, "", "b3s23");
        double seconds = timed([&] { pattern = apg::pattern(&tree, file); });
        return Run{seconds, population(pattern)};
    });
}

void write(const std::string& file, const std::string& output) {
    Tree<1> tree(MEMORY_MIB);
    apg::pattern pattern(&tree, file);
    const bool rle = std::filesystem::path(output).extension() == ".rle";
    report([&] {
        // Into memory first, because lifelib would flush a file after every line.
        double seconds = timed([&] {
            std::stringstream text;
            rle ? pattern.write_rle(text) : pattern.write_macrocell(text);
            std::ofstream(output) << text.rdbuf();
        });
        return Run{seconds, population(pattern)};
    });
}

// A soup counts as stable once its population has repeated at period 12 for 180 generations.
void soups(const Lines& bodies) {
    std::vector<std::vector<apg::bitworld>> all;
    for (auto& body : bodies) all.push_back(apg::rle2vec(body));
    report([&] {
        double seconds = timed([&] {
            for (auto& soup : all) {
                LifeTiles tiles;
                tiles.extremal_mask = 15;  // deletes gliders as they escape
                tiles.insertPattern(soup);
                for (int repeats = 0, last = -1; repeats < 15 && tiles.gensElapsed < 30000;) {
                    tiles.advance(0, 0, 12);
                    int now = tiles.totalPopulation();
                    repeats = now == last ? repeats + 1 : 0;
                    last = now;
                }
            }
        });
        return Run{seconds, all.size()};
    });
}

// The count is the sum of the periods.
void identify(const Lines& bodies) {
    report([&] {
        Tree<1> tree(MEMORY_MIB);
        std::vector<apg::pattern> objects;
        for (auto& body : bodies) objects.emplace_back(&tree, body, "b3s23");
        uint64_t periods = 0;
        double seconds = timed([&] {
            for (auto& object : objects) {
                object.apgcode();
                periods += object.dt;
            }
        });
        return Run{seconds, periods};
    });
}

void apgcodes(const Lines& bodies) {
    Tree<1> tree(MEMORY_MIB);
    for (auto& body : bodies) {
        apg::pattern object(&tree, body, "b3s23");
        object.pdetect(1 << 14);
        if (object.dt == 0) {
            std::cout << "aperiodic 0\n";
        } else {
            std::cout << object.apgcode() << ' ' << object.ascertain_period() << '\n';
        }
    }
}

}  // namespace

int main(int argc, char** argv) {
    const Lines args(argv + 1, argv + argc);
    const std::string mode = args.empty() ? "" : args[0];
    if (mode == "step" && (args.size() == 5 || args.size() == 7) && apg::rule2int(args[4]) >= 0) {
        bool torus = args.size() == 7;
        bool is_power = args[3].rfind("2^", 0) == 0;
        uint64_t number = std::stoull(args[3].substr(is_power ? 2 : 0));
        step({args[1], args[2], is_power ? 1 : number, is_power ? number : 0, args[4],
              torus ? std::stoi(args[5]) : 0, torus ? std::stoi(args[6]) : 0});
    } else if (mode == "read" && args.size() == 2) {
        read(args[1]);
    } else if (mode == "write" && args.size() == 3) {
        write(args[1], args[2]);
    } else if (mode == "soups" && args.size() == 2) {
        soups(lines(std::ifstream(args[1])));
    } else if (mode == "identify" && args.size() == 2) {
        identify(lines(std::ifstream(args[1])));
    } else if (mode == "apgcodes") {
        apgcodes(lines(std::move(std::cin)));
    } else {
        std::cerr << "unknown mode, or a rule that was not compiled in: see lifelib.cpp\n";
        return 2;
    }
}
