#!/usr/bin/env bash
# Writes gallery.md with a picture of every shipped scene, and draws the README's animation.
# It draws the pictures that are missing, and those that are named; `readme` is the animation.
set -euo pipefail
cd "$(dirname "$0")/.."

sillage=${SILLAGE:-${CARGO_TARGET_DIR:-target}/debug/sillage}
[ -n "${SILLAGE:-}" ] || cargo build --locked
wanted=" $* "
is_wanted() { [[ $wanted == *" $1 "* ]]; }

# For a scene whose last tick is not its best.
moment() {
    case $1 in
        bottleneck) echo "--at 200 --trail 60" ;;
        digiflies) echo "--at 330" ;;
        explorer | maze) echo "--at 220 --trail 220" ;;
        epidemic) echo "--at 16" ;;
        forest-fire) echo "--at 120" ;;
        physarum) echo "--at 50" ;;
        flocking) echo "--at 40" ;;
        leak) echo "--trail 1200" ;;
        leader) echo "--at 270 --trail 40" ;;
        pillars) echo "--at 250 --trail 250 --set cameras.c={at=[150,-20,45],towards=[118,30,12]}" ;;
        reef | porgy | schooling) echo "--at 300 --trail 60" ;;
        moth) echo "--at 150" ;;
        walker-same-route) echo "--at 12 --set cameras.above={at=[3,-21,5],towards=[0,0,2]} --set actors.walker.length=1.8" ;;
        walker-*) echo "--trail 1500 --set cameras.above={at=[-12,20,135],towards=[-12,28,0]}" ;;
        *) echo "--trail 150" ;;
    esac
}

mkdir -p docs/images/gallery
{
    printf '# Gallery\n\nEvery scene that comes with Sillage. The first command under each makes a copy and opens it in the\n'
    printf '[viewer](viewing.md). The second drew the picture. [gallery.sh](gallery.sh) writes this page.\n'
    for scene in scenes/*.toml; do
        name=$(basename "$scene" .toml)
        read -ra options <<<"$(moment "$name") --width 520 --height 340"
        picture=images/gallery/$name.png
        if is_wanted "$name" || [ ! -e "docs/$picture" ]; then
            "$sillage" render "$scene" -o "docs/$picture" "${options[@]}" >&2
        fi
        printf '\n## %s\n\n' "$name"
        sed -n '/^# ./!q; s/^# *//p' "$scene" | sed "/\`/!s/--set [^ ,]*/\`&\`/g"
        printf '\n![The scene %s](%s)\n\n' "$name" "$picture"
        cat <<END
\`\`\`sh
sillage new $name --from $name && sillage view $name/$scene
sillage render $name/$scene -o $name.png $(printf '%s\n' "${options[@]}" | sed "/[][{}]/s/.*/'&'/" | paste -sd ' ')
\`\`\`
END
    done
} >docs/gallery.md

if is_wanted readme; then
    "$sillage" render scenes/digiflies.toml -o docs/images/digiflies.gif --from 230 --to 470 --every 3 \
        --width 720 --height 420 --set 'cameras.south={ at = [63, -52, 32], towards = [42, 30, 19] }'
fi
