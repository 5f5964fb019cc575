# shellcheck shell=bash
# test/install/ways/workspace.sh: a Bazel WORKSPACE depends on the source by a git URL.
# shellcheck source=test/install/common.sh
source "$CHECKOUT/test/install/common.sh"

write_bazel_project
cat >WORKSPACE <<END
[local_repository(name = name, path = "offline") for name in ["rules_cc", "rules_java"]]

load("@bazel_tools//tools/build_defs/repo:git.bzl", "git_repository")
git_repository(name = "osc", remote = "file://$REPOSITORY", commit = "$COMMIT")
load("@osc//bazel:ucx.bzl", "ucx")
ucx(name = "ucx")
END
expect_bazel_project bazel --batch "--output_base=$PWD/../workspace_output" build
