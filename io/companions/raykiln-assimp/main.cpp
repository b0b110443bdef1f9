// The helper program that runs Assimp for the io library. io/src/formats/assimp/protocol.h says how the two
// talk.

#include <exception>
#include <new>

#include "import.h"
#include "sandbox.h"

int main(int argc, char** argv) {
    using namespace raykiln::io::assimp;
    if (argc != 2) {
        return 2;
    }
    enter_sandbox();
    try {
        SceneFiles files;
        finish(MessageKind::imported, pack(import_file(argv[1], files.receive_scene(argv[1]), files)));
    } catch (const std::bad_alloc&) {
        finish_for_memory();
    } catch (const std::exception& error) {
        finish(MessageKind::error, error.what());
    }
}
