# Bash completion for clgauge. Commands, options and test names come from the program itself.

_clgauge_words() { mapfile -t COMPREPLY < <(compgen -W "$1" -- "$2"); }

_clgauge_files() {
    compopt -o filenames 2>/dev/null
    mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen -f -- "$1")
}

# One part of a name at a time: math/, then math/sin/, then math/sin/f32.
_clgauge_tests() {
    local parts=${2//[^\/]/}
    _clgauge_words "$("$1" list 2>/dev/null | sed -E "s,^(([^/]*/){$((${#parts} + 1))}).*,\1," | sort -u)" "$2"
    [[ ${COMPREPLY[0]-} != */ ]] || compopt -o nospace 2>/dev/null
}

_clgauge_value() {
    local program=$1 option=$2 kind=$3 word=$4
    case $option in
    --depth) _clgauge_words 'quick standard exhaustive' "$word" ;;
    --format) _clgauge_words "$("$program" report --help | sed -n '/^formats:/,/^$/s/^  \([^ ]*\).*/\1/p')" "$word" ;;
    --widths) _clgauge_words '1 2 3 4 8 16 all' "$word" ;;
    --flags | --matrix)
        _clgauge_words 'none contract-off spirv -cl-mad-enable -cl-opt-disable -cl-fp32-correctly-rounded-divide-sqrt
            -cl-denorms-are-zero -cl-no-signed-zeros -cl-finite-math-only -cl-unsafe-math-optimizations
            -cl-fast-relaxed-math -cl-single-precision-constant' "$word"
        ;;
    *)
        case $kind in
        SEL) _clgauge_words 'cpu gpu' "$word" ;;
        PATTERN) _clgauge_tests "$program" "$word" ;;
        FILE | DIR | *.json) _clgauge_files "$word" ;;
        esac
        ;;
    esac
}

_clgauge() {
    local program=${1/#\~/$HOME} command=${COMP_WORDS[1]} word=${COMP_WORDS[COMP_CWORD]-}
    local previous=${COMP_WORDS[COMP_CWORD - 1]} help forms kind
    COMPREPLY=()
    if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
        _clgauge_words "$("$program" --help | sed -n 's/^  \([a-z][a-z-]*\) .*/\1/p') --help --version" "$word"
        return
    fi
    # Bash cuts --depth=quick into three words.
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $word != = ]] || word=

    help=$("$program" "$command" --help 2>/dev/null)
    forms=$(sed -n '/^  -/{s/^ *//; s/  .*//; s/,//; p}' <<<"$help") # such as: -o --output FILE
    kind=$(awk -v option="$previous" '($1 == option || $2 == option) && option ~ /^-/ && $NF !~ /^-/ { print $NF }' <<<"$forms")
    if [[ $kind ]]; then
        _clgauge_value "$program" "$previous" "$kind" "$word"
    elif [[ $word == -* ]]; then
        _clgauge_words "$(grep -o -e '--[a-z-]*' <<<"$forms") --help" "$word"
    else
        help=$(grep '^usage:' <<<"$help")
        [[ $help != *PATTERN* && $help != *TEST* ]] || _clgauge_tests "$program" "$word"
        [[ $help != *FILE* && $help != *.json* ]] || _clgauge_files "$word"
    fi
}

complete -F _clgauge clgauge
