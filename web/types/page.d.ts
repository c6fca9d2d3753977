// What the monitor's own modules pass to each other.

interface VNode {
  tag: string;
  props: Props;
  children: Child[];
}

type Child = VNode | string | number | false | null | undefined | Child[];

interface Props {
  key?: string | number;
  class?: string | null;
  /** Draws the element's contents itself. */
  island?: (element: Element) => void;
  [name: string]: unknown;
}

interface Resource<T> {
  data?: T;
  error?: string;
}

type Tone = "plain" | "accent" | "good" | "warn" | "bad" | "alarm" | "bull" | "bear";
type Typed = Event & { target: HTMLInputElement };

type Assets = Record<string, Api.AssetMeta>;
type ByAsset = Record<string, string>;
type Point = [x: number, y: number];
type Layer = keyof Api.LayerMeans;
type Means = Api.ScoreRange | Api.HonestScore;
type Role = "bull" | "bear";
