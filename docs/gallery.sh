#!/usr/bin/env bash
# Writes gallery.md with a picture of every shipped scene, and draws the README's animation.
# It draws the pictures that are missing, and those that are named; `readme` is the animation.
set -euo pipefail
cd "$(dirname "$0")/.."

sillage=${SILLAGE:-${CARGO_TARGET_DIR:-target}/debug/sillage}
[ -n "${SILLAGE:-}" ] || cargo build --locked
wanted=" $* "
is_wanted() { [[ $wanted == *" $1 "* ]]; }

# A camera that stands at $1 and looks at $2.
from() { echo "--set cameras.c={at=[$1],towards=[$2]}"; }
# One that follows $1, from the offset $2.
beside() { echo "--set cameras.c={follow=$1,at=[$2]}"; }

# The tick and the view in which a scene's creatures can best be made out.
moment() {
    case $1 in
        ants) echo "--trail 0 $(from 58,56,105 58,56,0)" ;;
        bottleneck) echo "--at 200 --trail 60" ;;
        digiflies) echo "--at 290 --trail 60 --set actors.digifly.length=0.8 $(from 70,-14,27 56,15,17)" ;;
        explorer) echo "--at 220 --trail 220 --set actors.explorer.length=2.5" ;;
        maze) echo "--at 220 --trail 220" ;;
        epidemic) echo "--at 16 $(from 45,45,40 45,45,0)" ;;
        forest-fire) echo "--at 120" ;;
        physarum) echo "--at 50 $(from 80,80,80 80,80,0)" ;;
        flocking) echo "--at 40 $(from 75,80,95 75,80,0)" ;;
        grazing) from 50,50,50 50,50,0 ;;
        infotaxis) echo "--at 36 --trail 150 --set actors.searcher.length=4" ;;
        informed-leaders) echo "--trail 150 $(beside '"naive"' 0,0,22)" ;;
        leak) echo "--trail 1200" ;;
        leader) echo "--at 270 --trail 40 $(beside '"fish"' 0,0,16)" ;;
        pillars) echo "--at 250 --trail 20 $(beside '"bird"' 20,-14,9)" ;;
        porgy) echo "--at 300 --trail 60 --set water.visibility=70 $(beside '"hammerhead"' -3,-19,-1)" ;;
        schooling) echo "--at 300 --trail 20 --set water.visibility=40 $(beside '"fish"' -3,-12,1)" ;;
        reef) echo "--at 300 --trail 0 $(from 19,-4,3 9,10,4)" ;;
        moth) echo "--at 150" ;;
        foragers) echo "--trail 60 $(from 100,100,170 100,100,0)" ;;
        vicsek) echo "--trail 0 $(from 3.5,3,7 3.5,3,0)" ;;
        wolf-sheep) echo "--trail 0 $(from 25,25,40 25,25,0)" ;;
        walker-same-route) echo "--at 12 --set cameras.above={at=[3,-21,5],towards=[0,0,2]} --set actors.walker.length=1.8" ;;
        walker-*) echo "--at 400 --trail 1500 --set actors.walker.length=2.5 --camera c $(beside '"walker"' 16,-1,17)" ;;
        *) echo "--trail 150" ;;
    esac
}

mkdir -p docs/images/gallery
{
    printf '# Gallery\n\nEvery scene that comes with Sillage. The first command under each makes a copy and opens it in the\n'
    printf '[viewer](viewing.md). The second is the command that [drew](shots.md) the picture. [gallery.sh](gallery.sh) writes this page.\n'
    for scene in scenes/*.toml; do
        name=$(basename "$scene" .toml)
        read -ra options <<<"$(moment "$name") --width 690 --height 460"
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
    "$sillage" render scenes/digiflies.toml -o docs/images/digiflies.gif --from 230 --to 452 --every 3 \
        --width 720 --height 420 --set 'cameras.south={ at = [63, -52, 32], towards = [42, 30, 19] }'
fi
