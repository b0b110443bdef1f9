#include "arguments.h"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "identity.h"
#include "option_values.h"
#include "setting_values.h"
#include "slurm.h"

namespace raykiln::cli {
namespace {

constexpr int max_threads = 1024;

constexpr std::size_t help_column = 34;

constexpr const char* render_help_footer = R"(
Other commands, each with its own --help:
  {0} info SCENE [--json]      What is in a scene
  {0} convert SCENE -o OUT.bmt Save any scene as one file that loads quickly
  {0} develop IN.exr -o OUT    Denoise a render, or give it another exposure
  {0} merge PARTS... -o OUT    Join the shards of a render
  {0} submit SCENE -o OUT ...  Render in shards on a Slurm cluster
  {0} diff A B                 Do two renders differ by more than their noise?

Examples:
  {0} model.glb -o out.png --spp 16 --denoise
  {0} scene.gltf -o out.exr -o out.jpg --size 1920x1080 --spp 256
  {0} chair.glb -o chair.png --ground shadow --background white
  {0} chair.glb -o 'spin/{{frame:02}}.png' --orbit 36
  {0} models/ -o 'thumbs/{{name}}.png' --size 256x256 --camera auto

Exit codes: 0 done; 1 bad input or failed write; 2 wrong usage; 3 diff found a
difference; 128 + n stopped by signal n.
)";

template <class T>
T value_of(const std::string& option, const ValueKind<T>& kind, const std::string& text) {
    const std::optional<T> value = kind.parse(text);
    if (!value) {
        throw UsageError(fmt::format("{} needs {}, not \"{}\"", option, kind.requirement, text));
    }
    return *value;
}

/// Adds an option that stores a value of some kind.
template <class T, class Target>
CLI::Option* add_value(CLI::App& app, const std::string& name, Target& target, const ValueKind<T>& kind,
                       const std::string& help) {
    const auto store = [&target, name, kind](const std::string& text) {
        target = value_of(name, kind, text);
    };
    return app.add_option_function<std::string>(name, store, help)->type_name(kind.placeholder);
}

/// Adds an option that takes any text, such as a name or a path.
template <class Target>
CLI::Option* add_text(CLI::App& app, const std::string& name, Target& target, const std::string& placeholder,
                      const std::string& help) {
    const auto store = [&target](const std::string& text) { target = text; };
    return app.add_option_function<std::string>(name, store, help)->type_name(placeholder);
}

CLI::Option* add_file(CLI::App& app, const std::string& name, std::filesystem::path& target,
                      const std::string& help) {
    return add_text(app, name, target, "", help)->required();
}

CLI::Option* add_files(CLI::App& app, const std::string& name, std::vector<std::filesystem::path>& target,
                       const std::string& help) {
    const auto store = [&target](const std::vector<std::string>& paths) {
        target.assign(paths.begin(), paths.end());
    };
    return app.add_option_function<std::vector<std::string>>(name, store, help)->type_name("")->required();
}

/// Adds the options of the table of settings that belong to a topic.
void add_settings(CLI::App& app, SettingTopic topic, RenderSettings& settings) {
    for_each_setting(settings, [&]<class T>(T& value, const Setting& setting) {
        if (setting.topic != topic) {
            return;
        }
        const std::string name = "--" + std::string(setting.option);
        if constexpr (std::is_same_v<T, bool>) {
            app.add_flag(name, value, std::string(setting.help));
        } else {
            add_value(app, name, value, setting_value(value, setting), std::string(setting.help));
        }
    });
}

void add_outputs(CLI::App& app, OutputOptions& output) {
    output.option_prefix = "--";
    add_files(app, "-o,--output", output.files, "An .exr, .png or .jpg; may be repeated")
        ->type_name("OUT")
        ->allow_extra_args(false);
}

void add_picture_style(CLI::App& app, OutputOptions& output) {
    add_value(app, "--exposure", output.exposure_stops,
              range_value("STOPS", -max_exposure_stops, max_exposure_stops),
              "Brighten PNG and JPEG; EXR is untouched");
    add_value(app, "--tone-map", output.tone_map,
              choice_value<ToneMap>({{"neutral", ToneMap::neutral}, {"none", ToneMap::none}}),
              "For PNG and JPEG (default: neutral)");
}

void add_denoise(CLI::App& app, bool& denoise) {
    app.add_flag("--denoise", denoise, "With Open Image Denoise");
}

CLI::Option* add_force(CLI::App& app, bool& force) {
    return app.add_flag("--force", force, "Overwrite an unfinished render, or a shard");
}

void add_threads(CLI::App& app, std::optional<int>& threads) {
    add_value(app, "--threads", threads, whole_value(1, max_threads), "Default: all cores");
}

void add_quiet(CLI::App& app, bool& quiet) {
    app.add_flag("--quiet", quiet, "Print only warnings and errors");
}

void add_strict(CLI::App& app, bool& strict) {
    app.add_flag("--strict", strict, "Turn warnings into exit 1");
}

void add_image_options(CLI::App& app, RenderCommand& command) {
    app.option_defaults()->group("Image");
    add_value(app, "--size", command.batch.render.view.size, size_value(),
              "Default: 1280 wide, in the camera's shape");
    add_value(app, "--crop", command.batch.render.crop, window_value(),
              "Pixels from the top left, ends excluded");
    add_settings(app, SettingTopic::image, command.batch.render.settings);
    add_picture_style(app, command.batch.render.output);
}

void add_light_options(CLI::App& app, RenderCommand& command) {
    app.option_defaults()->group("Light");
    add_value(app, "--spp", command.batch.render.samples, whole_value<std::uint32_t>(1, max_samples),
              fmt::format("Samples a pixel (default: {}; {} with --noise)", default_samples,
                          default_adaptive_samples));
    add_settings(app, SettingTopic::light, command.batch.render.settings);
}

void add_staging_options(CLI::App& app, RenderCommand& command) {
    app.option_defaults()->group("Staging");
    StageOptions& stage = command.loading.stage;
    add_settings(app, SettingTopic::staging, command.batch.render.settings);
    app.get_option("--background")->excludes("--transparent");
    const auto store_ground = [&command, &stage](const std::string& text) {
        command.batch.render.view.shadow_catcher = text == "shadow";
        stage.ground = color_value().parse(text);
        if (text != "shadow" && !stage.ground) {
            throw UsageError(
                fmt::format("--ground needs shadow, or {}, not \"{}\"", color_value().requirement, text));
        }
    };
    app.add_option_function<std::string>("--ground", store_ground, "A floor, or only the shadows on it")
        ->type_name("shadow|COLOR");
    add_value(app, "--color", stage.color, color_value(), "One plain material on everything");
    add_value(app, "--lights", stage.lights, choice_value<bool>({{"on", true}, {"off", false}}),
              "Keep the scene's sky and lamps (default: on)");
    add_value(app, "--studio", command.batch.render.studio,
              choice_value<bool>({{"on", true}, {"off", false}}),
              "Add studio lights (default: if it is dark)");
    add_text(app, "--env", command.loading.environment, "FILE", "A latitude-longitude image as the sky");
    add_value(app, "--sky", stage.sky, sun_value(), "A physical sun and sky")->excludes("--env");
    add_value(app, "--env-strength", stage.environment_strength, range_value("X", 0, max_strength),
              "Scale the environment or the sky");
    add_value(app, "--env-rotate", stage.environment_degrees,
              number_value<float>("DEGREES", "a number", [](float) { return true; }),
              "Turn it, counter-clockwise from above");
}

void add_sequence_options(CLI::App& app, BatchOptions& batch) {
    app.option_defaults()->group("Sequences and datasets");
    add_value(app, "--orbit", batch.views, orbit_value(), "Views around the up axis");
    add_value(app, "--views", batch.views, views_value(), "sphere:N, hemisphere:N or a transforms.json")
        ->excludes("--orbit");
    add_text(app, "--poses", batch.poses, "FILE", "Write the cameras as a transforms.json");
    add_text(app, "--report", batch.report, "FILE", "Write JSON about each picture");
}

void add_clean_picture_options(CLI::App& app, RenderCommand& command) {
    app.option_defaults()->group("Clean pictures and layers");
    add_settings(app, SettingTopic::clean_pictures, command.batch.render.settings);
    add_denoise(app, command.batch.render.output.denoise);
}

void add_camera_options(CLI::App& app, ViewOptions& view) {
    app.option_defaults()->group("Camera (default: the scene's first, or one that frames it)");
    add_text(app, "--camera", view.camera, "N|NAME|auto", "One of the scene's, from 0, or none of them");
    add_value(app, "--eye", view.eye, vector_value<double>(), "Where the camera stands");
    add_value(app, "--look-at", view.look_at, vector_value<double>(), "The point in the middle of the image");
    add_value(app, "--up", view.up, vector_value<float>(), "The direction that is up in the image");
    add_value(app, "--up-axis", view.up_axis, choice_value<UpAxis>({{"y", UpAxis::y}, {"z", UpAxis::z}}),
              "Override the format's up axis");
    CLI::Option* const fov =
        add_value(app, "--fov", view.fov_degrees, range_value("DEGREES", min_fov_degrees, max_fov_degrees),
                  "Vertical angle of view");
    add_value(app, "--ortho", view.ortho_height, length_value("HEIGHT"), "An orthographic view this high")
        ->excludes(fov);
    add_value(app, "--intrinsics", view.intrinsics, intrinsics_value(), "An OpenCV pinhole, for --size")
        ->excludes("--fov", "--ortho");
    add_value(app, "--elevation", view.elevation_degrees, range_value("DEGREES", -90, 90),
              "Frame it from this high (default: 20)");
    add_value(app, "--lens-radius", view.lens_radius, range_value("R", 0, max_coordinate),
              "Depth of field; 0 is a pinhole");
    add_value(app, "--focus", view.focus_distance, length_value("DISTANCE"), "Default: as far as --look-at");
    app.add_flag("--panorama", view.panorama, "See all round, by latitude and longitude")
        ->excludes("--fov", "--ortho", "--intrinsics", "--lens-radius", "--focus");
}

/// Without `views`, there is only one frame.
void add_gltf_options(CLI::App& app, ReadOptions& reading, Views* views) {
    app.option_defaults()->group("glTF");
    add_text(app, "--variant", reading.variant, "NAME", "A variant of its materials");
    add_text(app, "--animation", reading.animation, "N|NAME", "Default with --frame: the first");
    const auto rate = std::make_shared<double>(Frames{}.per_second);
    // Options are stored in the order in which they are added, so the rate is known before the frames.
    add_value(app, "--fps", *rate,
              number_value<double>("X", "a number from 0.001 up", [](double x) { return x >= 1e-3; }),
              "Frames a second (default: 24)");
    const ValueKind<FrameRange> kind = frames_value(views != nullptr);
    const auto store_frames = [&reading, views, rate, kind](const std::string& text) {
        const auto [first, last, is_range] = value_of("--frame", kind, text);
        reading.seconds = first / *rate;
        if (is_range && !std::holds_alternative<std::monostate>(*views)) {
            throw UsageError("a range of frames excludes --orbit and --views");
        }
        if (is_range) {
            *views = Frames{first, last, *rate};
        }
    };
    app.add_option_function<std::string>("--frame", store_frames, "Frame N is at N / fps seconds")
        ->type_name(kind.placeholder);
}

void add_reading_options(CLI::App& app, ReadOptions& reading, Views* views = nullptr) {
    reading.option_prefix = "--";
    app.option_defaults()->group("The scene's files");
    const auto store_folders = [&reading](const std::vector<std::string>& folders) {
        for (const std::string& folder : folders) {
            if (std::error_code absent; !std::filesystem::is_directory(folder, absent)) {
                throw UsageError(fmt::format("--allow needs a folder, not \"{}\"", folder));
            }
            reading.allow.emplace_back(folder);
        }
    };
    app.add_option_function<std::vector<std::string>>("--allow", store_folders,
                                                      "Let it read files there; may be repeated")
        ->type_name("DIR")
        ->allow_extra_args(false);

    add_gltf_options(app, reading, views);

    app.option_defaults()->group("Quake and Half-Life maps");
    add_value(app, "--lighting", reading.lighting,
              choice_value<Lighting>({{"traced", Lighting::traced}, {"baked", Lighting::baked}}),
              "Default: traced, if the map has lights");
    add_text(app, "--palette", reading.palette, "FILE", "Quake's palette.lmp, or a PAK with it");
}

void add_long_render_options(CLI::App& app, RenderCommand& command) {
    app.option_defaults()->group("Long renders");
    add_value(app, "--time", command.batch.render.time_seconds, seconds_value(),
              "Stop after this long, or at --spp if given");
    app.add_flag("--require-spp", command.require_samples, "Exit 1 if --time stops it short of --spp");
    add_value(app, "--checkpoint", command.batch.render.checkpoint_seconds, seconds_value(),
              "Save this often (default: about 60)");
    CLI::Option* const resume =
        app.add_flag("--resume", command.batch.render.resume, "Continue OUT up to --spp, if it is there");
    add_force(app, command.batch.render.output.force)->excludes(resume);
    add_value(app, "--shard", command.batch.render.shard, shard_value(),
              "Part I of N, from 0, of the pixels or pictures");
}

void add_running_options(CLI::App& app, RenderCommand& command) {
    app.option_defaults()->group("Running");
    add_threads(app, command.batch.render.output.threads);
    add_settings(app, SettingTopic::running, command.batch.render.settings);
    app.add_flag("--stats", command.stats, "Print timings, rays, memory and the tree");
    add_quiet(app, command.quiet);
    add_strict(app, command.batch.render.output.strict);
}

void add_finishing_options(CLI::App& app, FinishingCommand& command) {
    add_outputs(app, command.output);
    add_picture_style(app, command.output);
    add_denoise(app, command.output.denoise);
    add_threads(app, command.output.threads);
    add_force(app, command.output.force);
    add_quiet(app, command.quiet);
    add_strict(app, command.output.strict);
}

/// Adds "--name=value" for each time that the option was given.
void add_as_typed(const CLI::Option& option, std::vector<std::string>& words) {
    for (const std::string& value : option.results()) {
        words.push_back(fmt::format("{}={}", option.get_name(), value));
    }
}

/// Checkpoints store their hash, so a new one goes at the end.
std::vector<std::string> source_options(const CLI::App& app) {
    std::vector<std::string> words;
    for (const char* name :
         {"--size",    "--crop",         "--studio",     "--env",        "--camera",    "--eye",
          "--look-at", "--up",           "--up-axis",    "--fov",        "--ortho",     "--lens-radius",
          "--focus",   "--lighting",     "--palette",    "--ground",     "--color",     "--lights",
          "--sky",     "--env-strength", "--env-rotate", "--intrinsics", "--elevation", "--panorama",
          "--orbit",   "--views",        "--variant",    "--animation",  "--frame",     "--fps"}) {
        add_as_typed(*app.get_option(name), words);
    }
    return words;
}

/// An image of the default width is never over the limit.
void check_pixel_count(const RenderCommand& command) {
    const V2i size = command.batch.render.view.size.value_or(V2i(0));
    const PixelWindow window = command.batch.render.crop.value_or(PixelWindow{0, 0, size.x, size.y});
    if (window.area() > max_film_pixels) {
        throw UsageError(fmt::format("{}x{} is over the limit of {} pixels at once; render parts with --crop",
                                     window.width(), window.height(), max_film_pixels));
    }
}

void define(CLI::App& app, RenderCommand& command) {
    app.description("raykiln, an offline path tracer: " + identity().name + " SCENE -o OUT");
    app.set_version_flag("--version", "raykiln " RAYKILN_VERSION, "Print the version and exit");
    add_files(app, "SCENE", command.scenes, "The scene to render; or several, or a folder");
    add_outputs(app, command.batch.render.output);
    app.get_option("--output")
        ->description(
            "An .exr, .png or .jpg; may be repeated, and\nhold {name}, {frame}, {frame:03} or {aov}");
    add_image_options(app, command);
    add_light_options(app, command);
    add_staging_options(app, command);
    add_clean_picture_options(app, command);
    add_camera_options(app, command.batch.render.view);
    add_sequence_options(app, command.batch);
    add_reading_options(app, command.loading.reading, &command.batch.views);
    add_long_render_options(app, command);
    add_running_options(app, command);
    app.callback([&] {
        check_pixel_count(command);
        command.loading.up_axis = command.batch.render.view.up_axis;
        command.batch.render.typed_options = source_options(app);
    });
}

void define(CLI::App& app, MergeCommand& command) {
    app.name(identity().name + " merge")
        ->description("Joins the shards of a render into the pixels of a straight one.");
    add_files(app, "PARTS", command.parts, "The EXR of every shard, in any order");
    add_finishing_options(app, command);
}

void define(CLI::App& app, DevelopCommand& command) {
    app.name(identity().name + " develop")
        ->description("Makes pictures of a render, which it may denoise, without the scene.");
    add_file(app, "IN", command.input, "An EXR file that render wrote");
    add_finishing_options(app, command);
}

/// Sorts the options that were given into those of the merge and those of the shards, which get every
/// setting.
void pass_options_on(const CLI::App& app, SubmitCommand& command) {
    for (const CLI::Option* option : app.get_options()) {
        const std::string name = option->get_name();
        const auto is_one_of = [&](std::initializer_list<std::string_view> names) {
            return std::find(names.begin(), names.end(), name) != names.end();
        };
        if (is_one_of({"SCENE", "--shards", "--sbatch", "--resume", "--require-spp", "--isa", "--report"})) {
            continue;
        }
        auto& words = is_one_of({"--output", "--exposure", "--tone-map", "--force"}) ? command.merge_options
                                                                                     : command.shard_options;
        add_as_typed(*option, words);
    }
}

void check_sbatch_options(const std::vector<std::string>& options) {
    if (const auto array = std::ranges::find_if(options, is_array_option); array != options.end()) {
        throw UsageError(
            fmt::format("--sbatch cannot take \"{}\", because --shards sets the job array", *array));
    }
}

void define(CLI::App& app, SubmitCommand& command) {
    add_value(app, "--shards", command.shards, whole_value<std::uint32_t>(1, max_shards),
              "How many parts to render")
        ->required();
    app.add_option("--sbatch", command.sbatch_options,
                   "For both jobs, as in --sbatch=--time=90; may be repeated")
        ->type_name("OPTION")
        ->allow_extra_args(false);
    define(app, command.render);
    app.remove_option(app.get_option("--shard"));
    app.get_option("--threads")->description("CPUs for each shard (default: a whole node)");
    app.name(identity().name + " submit")
        ->description("Queues a render with Slurm's sbatch, as an array of shards, and any merge.")
        ->callback([&] {
            check_pixel_count(command.render);
            command.render.loading.up_axis = command.render.batch.render.view.up_axis;
            check_sbatch_options(command.sbatch_options);
            pass_options_on(app, command);
        });
}

void define(CLI::App& app, InfoCommand& command) {
    app.name(identity().name + " info")->description("Says what is in a scene.");
    add_file(app, "SCENE", command.scene, "The scene to describe");
    app.add_flag("--json", command.json, "Print JSON");
    add_value(app, "--at", command.at, vector_value<float>(), "Say what a BSP tree has at this point");
    add_strict(app, command.strict);
    add_reading_options(app, command.reading);
}

void define(CLI::App& app, ConvertCommand& command) {
    app.name(identity().name + " convert")
        ->description("Saves a scene, with its textures, as one BMT file that renders the same pixels.");
    add_file(app, "SCENE", command.scene, "The scene to convert");
    add_file(app, "-o,--output", command.output, "A .bmt file")->type_name("OUT");
    add_quiet(app, command.quiet);
    add_strict(app, command.strict);
    add_reading_options(app, command.reading);
}

void define(CLI::App& app, DiffCommand& command) {
    app.name(identity().name + " diff")
        ->description("Exits with 3 if two renders differ by more than their noise.");
    add_file(app, "A", command.a, "An EXR or PNG file, of any program");
    add_file(app, "B", command.b, "Another, of the same size");
    add_files(app, "-o,--output", command.outputs, "A false-colour picture of where they differ")
        ->type_name("OUT")
        ->allow_extra_args(false)
        ->required(false);
    app.add_flag("--json", command.json, "Print JSON");
    app.add_flag("--quiet", command.quiet, "Print no report");
}

template <class Kind>
Command parse_as(std::vector<std::string> arguments, const std::function<void(CLI::App&)>& adjust = {}) {
    Kind command;
    CLI::App app("", identity().name);
    app.get_formatter()->column_width(help_column);
    define(app, command);
    if (adjust) {
        adjust(app);
    }
    std::reverse(arguments.begin(), arguments.end());  // CLI11 takes them from the back.
    try {
        app.parse(arguments);
    } catch (const CLI::CallForHelp&) {
        // Given the footer, newer versions of CLI11 would reflow its columns as prose.
        return PrintCommand{
            app.help() +
            (std::is_same_v<Kind, RenderCommand> ? fmt::format(render_help_footer, identity().name) : "")};
    } catch (const CLI::CallForVersion& version) {
        return PrintCommand{std::string(version.what()) + '\n'};
    } catch (const CLI::ParseError& error) {
        throw UsageError(error.what());
    }
    return command;
}

}  // namespace

RenderCommand parse_render_options(std::vector<std::string> arguments) {
    return std::get<RenderCommand>(parse_as<RenderCommand>(std::move(arguments), [](CLI::App& app) {
        app.set_help_flag();
        app.set_version_flag();
        app.get_option("SCENE")->required(false);
        app.get_option("--output")->required(false);
    }));
}

Command parse_arguments(std::vector<std::string> arguments) {
    if (arguments.empty()) {
        throw UsageError("name a scene and an output: " + identity().name + " SCENE -o OUT");
    }
    if (arguments[0] == "develop") {
        return parse_as<DevelopCommand>({arguments.begin() + 1, arguments.end()});
    }
    if (arguments[0] == "merge") {
        return parse_as<MergeCommand>({arguments.begin() + 1, arguments.end()});
    }
    if (arguments[0] == "submit") {
        return parse_as<SubmitCommand>({arguments.begin() + 1, arguments.end()});
    }
    if (arguments[0] == "info") {
        return parse_as<InfoCommand>({arguments.begin() + 1, arguments.end()});
    }
    if (arguments[0] == "convert") {
        return parse_as<ConvertCommand>({arguments.begin() + 1, arguments.end()});
    }
    if (arguments[0] == "diff") {
        return parse_as<DiffCommand>({arguments.begin() + 1, arguments.end()});
    }
    return parse_as<RenderCommand>(std::move(arguments));
}

}  // namespace raykiln::cli
