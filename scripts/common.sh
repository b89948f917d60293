# Shared by the scripts: moves to the project's folder and checks for tools.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# need TOOL... names every tool that is missing, then stops if any is.
need() {
  local tool missing=()
  for tool; do
    case $tool in
      go) command -v go || missing+=("Go 1.26 or later") ;;
      python) python3 -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 10))' ||
        missing+=("Python 3.10 or later, with its venv module (Debian: python3-venv)") ;;
      jdk) [[ $(javac -version) == "javac 17"* && $(java -version 2>&1) == *'version "17'* ]] ||
        missing+=("JDK 17, first on PATH (Debian: openjdk-17-jdk-headless)") ;;
      maven) command -v mvn || missing+=("Maven (Debian: maven)") ;;
    esac >/dev/null 2>&1
  done
  if ((${#missing[@]})); then
    printf 'missing: %s\n' "${missing[@]}" >&2
    exit 1
  fi
}
