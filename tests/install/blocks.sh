# Reads the fenced code blocks of a Markdown page.

# count_blocks PAGE LANGUAGE
count_blocks() { grep -cx -- "\`\`\`$2" "$1" || true; }

# block PAGE LANGUAGE N prints the Nth block in that language.
block() {
  awk -v fence="\`\`\`$2" -v wanted="$3" '
    inside && $0 == "```" { exit }
    inside { print }
    $0 == fence && ++seen == wanted { inside = 1 }
    END { exit !inside }' "$1"
}
